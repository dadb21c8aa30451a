// Which errors in an output's weights matter, given the inputs that drive them.
#pragma once

#include <vector>

#include "core/matrix.hpp"

namespace fewread::repair {

/// An error e in one output's weights does the harm e H e^T, where H is the inputs' second moment. H is damped by 1% of
/// its mean diagonal, as in GPTQ (Frantar et al., 2023), so that nothing rests on inputs that calibration did not see.
class InputMetric {
 public:
  explicit InputMetric(const Matrix& second_moment);

  /// The harm of a unit error on this input: H_jj.
  float harm(int input) const { return diagonal_[input]; }
  /// What is left of it once the other weights have moved to cancel it: 1 / inv(H)_jj.
  float harm_left(int input) const { return 1 / inverse_(input, input); }

  /// The weights within `low` .. `high` that do the least harm in place of `wanted`.
  std::vector<float> nearest(std::span<const float> wanted, std::span<const float> low,
                             std::span<const float> high) const;

  /// In which to write the inputs: the strongest first, since no later input is left to cancel the last ones' errors.
  const std::vector<int>& order() const { return order_; }
  /// What the inputs after this step of that order should gain, for each unit of error in its own.
  std::span<const float> push(int step) const { return pushes_.row(step).subspan(step + 1); }

 private:
  std::vector<float> diagonal_;
  Matrix inverse_;
  std::vector<int> order_;
  Matrix pushes_;
};

}  // namespace fewread::repair
