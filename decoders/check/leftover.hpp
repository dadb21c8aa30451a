#pragma once

#include <optional>

#include "decoders/bayes/noise_fit.hpp"
#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// A cell's deviation as the reads measure it, in units of the largest weight.
struct Measurement {
  double deviation = 0;
  double variance = 0;  ///< of the error, which leaves out the cell's own departure from the reference
};

/// What remains of a check's reads once the reference, the tile's gain and shift, and a map's faults are taken out.
/// If the map is right and the model holds, it is noise.
struct Leftover {
  /// `expected` holds the reference's outputs, and `hint` the noise if it was measured or stated.
  Leftover(const Readings& readings, Both<Matrix> expected, const Reference& of_tile, const FaultMap& map,
           const std::optional<Noise>& hint);

  Shape shape() const { return evidence.shape; }
  int reads(Direction d) const { return evidence.probes[d].rows(); }
  /// The reads, in full readouts.
  double share_of_readout() const;
  /// The deviation of a cell that sticks in this mode, in units of the largest weight.
  double deviation(const StuckMode& mode, Cell cell) const;
  /// What one direction's reads add to one over a Measurement's variance, on a line that is not loud.
  double precision(Direction d, int input) const;
  double precision(Cell cell) const;
  /// Sets `outputs` to those that are fitted to one of the readings, in the units of the weights.
  void fitted_outputs(Direction d, int read, const Readings& readings, std::vector<float>& outputs) const;
  /// Of what the map leaves unexplained in this cell. Loud lines count for less.
  Measurement measure(Cell cell) const;

  const Reference* reference;
  Prior level;     ///< the gain and the shift; `sure` holds the map's cells, in order, with their deviations refitted
  float unit = 1;  ///< the weights' units in one unit of output
  int repeats = 1;
  Both<Matrix> residuals;  ///< for each output, in the units of the weights
  Both<bool> crossed;      ///< these reads drive a dead line, so their residuals say little before it is removed
  LineWeights weights;     ///< 0 for a loud or dead line
  NoiseFit fit;
  double fixed = 0;   ///< the variance of a healthy cell's fixed departure, in squared units of the largest weight
  Evidence evidence;  ///< whitened, and without the dead lines
  Both<std::vector<float>> energies;  ///< of each sensed line of the evidence
  Both<std::vector<float>> loudness;  ///< a line's variance as a multiple of the noise, where it is plainly above 1
  Both<double> unclipped{1, 1};       ///< the share of outputs within the converter's known range
};

}  // namespace fewread::decoders
