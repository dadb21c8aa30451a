#pragma once

#include <vector>

#include "core/matrix.hpp"

namespace fewread::drift {

/// What the digital side does around a tile W: y = sum over passes of rows o (W (cols o x)) + patch directions x +
/// bias.
struct Correction {
  std::vector<GainPass> passes{GainPass{}};
  Matrix patch;       ///< rows x rank
  Matrix directions;  ///< rank x cols
  std::vector<float> bias;
  Matrix full_patch;  ///< added to W as a whole; it needs a digital copy of the weights, so only an oracle has it

  /// The weights that the corrected tile acts as, the bias aside.
  Matrix applied_to(const Matrix& weights) const;
  /// The same for a tile whose outputs are then multiplied by these scales.
  Correction behind(std::span<const float> scales) const;
  int extra_passes() const { return static_cast<int>(passes.size()) - 1; }
  /// Digital multiplications for one product with a tile of this shape.
  double multiplications(Shape shape) const;
};

}  // namespace fewread::drift
