#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/geometry.hpp"
#include "decoders/learned_chip.hpp"

namespace fewread {

enum class Status : std::uint8_t {
  Clean,
  Located,
  NotSparse,  ///< the reads are not explained by a few faults, so no map is given
  Undecided,  ///< the reads support neither Clean nor Located; the cells that are likely are still listed
};

constexpr const char* name_of(Status status) {
  constexpr std::array kNames{"clean", "located", "not-sparse", "undecided"};
  return kNames.at(static_cast<size_t>(status));
}

struct Suspect {
  Cell cell;
  float deviation = 0;      ///< from the expected value, in the units of the weights
  float probability = NAN;  ///< that the cell is visibly stuck; NaN from a method that gives none
  /// Where the reads can tell: the stuck device's plane, which is 1 for the negative side of a pair, and its rail.
  std::optional<int> device;
  std::optional<bool> stuck_high;
};

/// A whole row (sensed forward) or column (sensed transposed).
struct Line {
  Direction sensed = Direction::Forward;
  int index = 0;

  bool holds(Cell cell) const { return cell.output(sensed) == index; }
  auto operator<=>(const Line&) const = default;
};

/// A decoder's answer.
struct FaultMap {
  std::vector<Suspect> cells;     ///< reported as stuck
  std::vector<Line> lines;        ///< reported as a whole; their cells are not listed
  std::vector<Suspect> doubtful;  ///< considered, and not likely enough to report
  bool sparse = true;
  bool decided = true;  ///< a check clears it where the reads do not bear the list out
  LearnedChip chip;     ///< what the method learned beside the faults, whose deviations are as that chip shows them

  Status status() const {
    if (!sparse) return Status::NotSparse;
    if (!decided) return Status::Undecided;
    return cells.empty() && lines.empty() ? Status::Clean : Status::Located;
  }
};

}  // namespace fewread
