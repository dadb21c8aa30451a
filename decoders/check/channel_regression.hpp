#pragma once

#include "decoders/check/defects.hpp"

namespace fewread::decoders {

/// For each sensed line, the weighted least squares of its residuals on a constant, for an offset, or on its fitted
/// outputs, for a gain.
struct ChannelRegression {
  /// `residuals` are in the units of the weights, and the fitted outputs are `left`'s.
  ChannelRegression(ChannelError error, Direction d, const Readings& readings, const Leftover& left,
                    const Matrix& residuals);

  float error(int line) const { return strengths[line] > 0 ? correlations[line] / strengths[line] : 0; }
  /// The energy that the error explains, in units of the noise variance.
  float explained(int line) const { return error(line) * correlations[line]; }
  float unexplained(int line) const { return energies[line] - explained(line); }
  /// How many times more the typical line's error explains than noise would. Medians keep faults out of it.
  double excess() const;
  /// The rank correlation of neighbouring lines' errors.
  double smoothness() const;

  int reads;
  std::vector<float> correlations;
  std::vector<float> strengths;
  std::vector<float> energies;

 private:
  void add(std::span<const float> regressor, std::span<const float> values, float weight);
};

/// Whether the residuals of neighbouring lines go together, as where a smooth field scales conductances of one sign.
bool shifts_lines(const Matrix& probes, const Matrix& residuals, const std::vector<float>& weights);

}  // namespace fewread::decoders
