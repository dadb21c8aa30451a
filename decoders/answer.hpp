#pragma once

#include <string>
#include <vector>

#include "core/reader.hpp"
#include "decoders/fault_map.hpp"
#include "decoders/noise.hpp"

namespace fewread {

/// `clean` and `located` need reads that would have found this share of the visible faults, and this share of the
/// large ones, which deviate by kLargeFault of the largest weight or more.
inline constexpr double kLeastCoverage = 2.0 / 3;
inline constexpr double kLeastLargeCoverage = 0.9;
inline constexpr double kLargeFault = 0.3;

/// Something that kept a check from deciding, or that was wrong with its reads.
struct Cause {
  std::string name;  ///< such as "clipping", for programs
  std::string text;  ///< what the reads show, and what to do about it
};

/// A fault map, and what its reads could have seen. Sizes are shares of the largest weight. A figure that does not
/// exist is NaN.
struct Answer {
  /// Unless it is not sparse, each listed cell is likelier stuck than not.
  FaultMap map;
  /// Cells that the method itself listed, and that the check moved among the doubtful.
  std::vector<Suspect> withheld;
  int reads = 0;
  int calibration_reads = 0;  ///< beyond `reads`: those that measured the noise, for a method that needs it

  double coverage = NAN;            ///< the share of the possible visible faults that these reads would have found
  double coverage_on = NAN;         ///< of devices that are stuck on, at the high rail
  double coverage_off = NAN;        ///< of devices that are stuck off
  double coverage_large = NAN;      ///< of large faults
  double smallest_deviation = NAN;  ///< the size from which 95% are found
  double half_deviation = NAN;      ///< the size from which half are found
  double expected_missed = NAN;     ///< visible faults that are expected to be there and not listed
  double noise = NAN;               ///< of a cell, as a dense read showed it
  std::vector<Cause> causes;        ///< for a map that is not sparse or not decided, the first is the reason

  Readings readings;                ///< without the calibration reads
  std::optional<Noise> noise_hint;  ///< what the method was told
  double decoder_seconds = 0;

  /// The method's own list, which is what a table scores.
  FaultMap as_the_method_listed() const {
    FaultMap listed = map;
    listed.cells.insert(listed.cells.end(), withheld.begin(), withheld.end());
    return listed;
  }
};

}  // namespace fewread
