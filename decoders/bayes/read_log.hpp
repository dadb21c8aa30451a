#pragma once

#include <vector>

#include "decoders/bayes/noise_fit.hpp"
#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// The reads so far, and their residuals once all that is not a stuck cell is taken out: the units of the outputs, a
/// gain and a shift that the whole tile shares, clipping, shorted cells and dead lines.
class ReadLog {
 public:
  /// The reference must outlive it.
  explicit ReadLog(const Reference& reference) : reference_(reference) {}

  void add(const Readings& readings);
  /// The same, where the reference's outputs for these probes are at hand.
  void add(const Readings& readings, const Both<Matrix>& expected);

  /// Fits the gain and the shift of `prior` to the lines that `weights` trusts, given the prior's sure faults, and
  /// zeroes the weights of lines that are still loud. Returns the residuals less those faults.
  Both<Matrix> refit_level(Prior& prior, LineWeights& weights, const Noise& noise);
  /// The same, with shorted cells and dead lines taken out.
  Both<Matrix> refit(Prior& prior, LineWeights& weights, const Noise& noise);

  /// As of the last refit. Each dead line takes one read from the direction that drives it.
  const Probes& probes() const { return usable_probes_; }
  const Both<Matrix>& residuals() const { return residuals_; }
  const std::vector<Line>& dead_lines() const { return dead_lines_; }
  const std::vector<Candidate>& shorts() const { return shorts_; }
  /// The weights' units in one unit of output.
  float unit() const { return unit_; }
  bool clipped() const;
  /// The variance of the converters' rounding.
  double least_output() const;

 private:
  Both<Matrix> subtract(const Prior& prior, const Noise& noise);
  /// Returns whether the fit moved enough to matter.
  bool fit_level(Prior& prior, const Both<Matrix>& left, const LineWeights& weights) const;

  const Reference& reference_;
  Probes probes_;
  Both<Matrix> outputs_;
  Both<Matrix> expected_;
  Both<OutputRange> range_;
  float unit_ = 1;
  Probes usable_probes_;
  Both<Matrix> residuals_;
  std::vector<Line> dead_lines_;
  std::vector<Candidate> shorts_;
};

}  // namespace fewread::decoders
