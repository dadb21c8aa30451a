#pragma once

#include <memory>
#include <string>

#include "chip/blueprint.hpp"

namespace fewread::chip {

/// A controller whose digital copy of the weights is in a narrow format, and is multiplied with less care than fp32.
class Arithmetic {
 public:
  virtual ~Arithmetic() = default;
  /// Such as "bf16 (H100)".
  virtual std::string name() const = 0;
  /// `exact` as that controller has it. Its cells and products come from the rounded copy alone, and its spread
  /// includes what the format's spacing leads one to expect of the rounding.
  virtual std::shared_ptr<const Reference> rounded(const Reference& exact,
                                                   std::shared_ptr<const Blueprint> blueprint) const = 0;
  /// For each stored weight, the mean square of the error that the format's spacing there and the sums leave.
  virtual Matrix variances(Matrix stored, float top) const = 0;
};

}  // namespace fewread::chip
