#pragma once

#include <array>
#include <cmath>

namespace fewread::studies {

/// One tile over a span of checks, which is most often one. Every field is a double, so that records travel as arrays.
struct CheckRecord {
  double checks = 0;

  // Means over those checks.
  double reads = 0;  ///< all of them
  double phases = 0;
  double transposed_phases = 0;
  double confirmation_reads = 0;
  double fallback_reads = 0;
  double correction_reads = 0;
  double repair_reads = 0;
  double writes = 0;  ///< of devices
  double operations = 0;
  double fetched_bytes = 0;
  double undecided = 0;
  double arrived = 0;     ///< faults, visible or not
  double new_faults = 0;  ///< visible ones
  double new_faults_found = 0;
  double reports = 0;
  double false_reports = 0;
  double remaps = 0;
  double false_remaps = 0;

  double max_reads = 0;
  double controller_bytes = 0;  ///< the most

  // Of day one; in the first record only.
  double setup_reads = 0;
  double setup_writes = 0;
  double setup_operations = 0;
  double setup_spares = 0;
  double setup_faults = 0;  ///< visible ones

  // After the last of the checks.
  double rate = 1;  ///< the tile's own rate of faults, over the mean
  double full_readout_reads = 0;
  double full_readout_phases = 0;
  double faults_left = 0;  ///< visible, and not made up for
  double spares_used = 0;
  double spares_left = 0;
  double ran_out = 0;
  double patches = 0;
  double repair_bytes = 0;
  double multiplications = 0;  ///< that the digital side adds to a product
  double cells = 0;
  double error_squares = 0;  ///< of the weights as they act; at the end of the life only
  double weight_squares = 0;

  // Sums since the start, over the visible faults that came after day one.
  double faults_so_far = 0;
  double found_so_far = 0;
  double repaired_so_far = 0;
  double seconds_to_repair = 0;
  double seconds_live = 0;
};

inline constexpr std::array kMeansOverChecks{&CheckRecord::reads,
                                             &CheckRecord::phases,
                                             &CheckRecord::transposed_phases,
                                             &CheckRecord::confirmation_reads,
                                             &CheckRecord::fallback_reads,
                                             &CheckRecord::correction_reads,
                                             &CheckRecord::repair_reads,
                                             &CheckRecord::writes,
                                             &CheckRecord::operations,
                                             &CheckRecord::fetched_bytes,
                                             &CheckRecord::undecided,
                                             &CheckRecord::arrived,
                                             &CheckRecord::new_faults,
                                             &CheckRecord::new_faults_found,
                                             &CheckRecord::reports,
                                             &CheckRecord::false_reports,
                                             &CheckRecord::remaps,
                                             &CheckRecord::false_remaps};

/// What became of one visible fault. Sizes are shares of the largest weight, and times are from the start of the loop.
struct FaultFate {
  double time = 0;
  double check = 0;  ///< the first that could find it
  double deviation = 0;
  double stuck_high = 0;
  double found_at_check = NAN;
  double found_deviation = NAN;
  double repaired_at = NAN;
};

}  // namespace fewread::studies
