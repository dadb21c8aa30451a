// The linear algebra that the corrections share. It keeps Eigen, which is slow to compile, in one file.
#pragma once

#include <vector>

#include "core/matrix.hpp"

namespace fewread::drift {

struct Eigenpairs {
  std::vector<float> values;  ///< largest first
  Matrix vectors;             ///< one a row
};

/// At most `count` pairs of a symmetric matrix.
Eigenpairs leading_eigenpairs(const Matrix& symmetric, int count);

/// At most `count` orthonormal rows cos(pi a (i + 1/2) / lines), from a = 0.
Matrix cosine_basis(int count, int lines);

/// The c that minimises |c . regressors - target|, one regressor a row, with a ridge of 1e-8 of the mean Gram diagonal.
std::vector<float> least_squares(const Matrix& regressors, std::span<const float> target);

}  // namespace fewread::drift
