// The noise of a tile, learned from the lines that hold no fault.
#pragma once

#include <vector>

#include "decoders/evidence.hpp"

namespace fewread::decoders {

/// For each sensed line, the probability that its residuals hold only noise.
using LineWeights = Both<std::vector<float>>;

struct NoiseFit {
  Noise noise;
  double wander = 0;     ///< the part of noise.fixed that the reads prove and the reference does not account for
  double fixed_low = 0;  ///< what the reads allow for the fixed variance of a cell, at three standard errors
  double fixed_high = 0;
};

/// Zeroes the weight of each line whose residuals are far beyond the others'.
void drop_loud_lines(const Both<Matrix>& residuals, LineWeights& weights);

/// On a line, the outputs of probes x and x' have the covariance fixed x . x', plus cell |x|^2 + output if they are one
/// read. `least_output` is the output variance that is known beforehand. Lines whose noise is `uneven` are taken to
/// owe that to their cells, as far as the reads allow.
NoiseFit fit_noise(const Probes& probes, const Both<Matrix>& residuals, const LineWeights& weights,
                   const Reference& reference, double least_output, bool uneven = false);

/// Evidence whose noise is white, although the fixed part ties reads together: repeating a probe does not average it
/// out.
Evidence whiten(Probes probes, Both<Matrix> residuals, const Noise& noise, const Reference& reference);

}  // namespace fewread::decoders
