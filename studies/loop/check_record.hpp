#pragma once

namespace fewread::studies {

/// One check of one tile. Every field is a double, so that records add up and travel as arrays.
struct CheckRecord {
  double reads = 0;  ///< all of them
  double phases = 0;
  double transposed_phases = 0;
  double confirmation_reads = 0;
  double fallback_reads = 0;
  double correction_reads = 0;
  double setup_reads = 0;  ///< on day one; in the first check's record only
  double setup_spares = 0;
  double setup_faults = 0;  ///< visible ones
  double rate = 1;          ///< the tile's own rate of faults, over the mean
  double undecided = 0;
  double arrived = 0;  ///< faults since the last check, visible or not
  double full_readout_reads = 0;
  double full_readout_phases = 0;
  double new_faults = 0;  ///< visible ones
  double new_faults_found = 0;
  double faults_left = 0;  ///< visible, and not remapped
  double remaps = 0;
  double false_remaps = 0;
  double spares_used = 0;
  double spares_left = 0;
  double ran_out = 0;
  double repair_reads = 0;
  double writes = 0;  ///< of devices
  double setup_writes = 0;
  double patches = 0;
  double repair_bytes = 0;
  double multiplications = 0;  ///< that the digital side adds to a product
  double cells = 0;
  double error_squares = 0;  ///< of the weights as they act; at the last check only
  double weight_squares = 0;
};

}  // namespace fewread::studies
