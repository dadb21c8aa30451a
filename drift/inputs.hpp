#pragma once

#include <vector>

#include "core/matrix.hpp"

namespace fewread::drift {

/// What a tile's inputs look like, from training data, once, before deployment.
struct TileInputs {
  /// Keeps the leading eigenvectors of the inputs' second moment.
  TileInputs(std::vector<float> input_mean, const Matrix& second_moment);
  /// For a tile whose inputs are unknown: they are taken to have a common positive part, and to be white otherwise.
  explicit TileInputs(int inputs);

  std::vector<float> mean;
  Matrix directions;  ///< orthonormal rows, the strongest first
  std::vector<float> energies;
};

}  // namespace fewread::drift
