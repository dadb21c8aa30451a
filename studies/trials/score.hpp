#pragma once

#include <array>
#include <vector>

#include "decoders/fault_map.hpp"
#include "sim/faults.hpp"

namespace fewread::studies {

/// Visible faults by their rail, and again by the size of their deviation, in units of the largest weight.
struct FaultClass {
  const char* name;
  const char* help;
  double least = 0;  ///< of a class by size
};

inline constexpr std::array kFaultClasses{FaultClass{"stuck_high", "stuck high"},
                                          FaultClass{"stuck_low", "stuck low"},
                                          FaultClass{"faint", "that deviate by less than 0.25 of the largest weight"},
                                          FaultClass{"small", "that deviate by 0.25 to 0.5", 0.25},
                                          FaultClass{"medium", "that deviate by 0.5 to 1", 0.5},
                                          FaultClass{"large", "that deviate by 1 or more", 1}};

struct Tally {
  int visible = 0;
  int hits = 0;
};

/// A fault map held against the truth. A reported cell that is stuck but not visible is a false alarm, as published.
struct Score {
  int visible = 0;
  int found = 0;
  int hits = 0;
  std::array<Tally, kFaultClasses.size()> classes{};

  /// Each of these is 1 where its divisor is 0.
  double f1() const { return found + visible == 0 ? 1 : 2.0 * hits / (found + visible); }
  double precision() const { return found == 0 ? 1 : 1.0 * hits / found; }
  double recall() const { return visible == 0 ? 1 : 1.0 * hits / visible; }
  bool escaped() const { return hits < visible; }
  int false_alarms() const { return found - hits; }
};

/// The faults whose deviation is at least `least`, in order of their cells.
std::vector<sim::Fault> visible_faults(std::vector<sim::Fault> faults, double least);

/// For faults in single cells. A reported line is one false alarm.
Score score_cells(const FaultMap& map, const std::vector<sim::Fault>& visible, float top);

/// For faults that are whole lines. A dead line with a visible cell is one item. It is found if it is reported as a
/// line, or if at least half of its visible cells are named. Any other line, and any cell off such lines, is one false
/// alarm.
Score score_lines(const FaultMap& map, const std::vector<sim::Fault>& visible, float top, Direction sensed);

/// For a method that names rows: against the rows that hold a visible fault.
Score score_rows(const FaultMap& map, const std::vector<sim::Fault>& visible, float top);

}  // namespace fewread::studies
