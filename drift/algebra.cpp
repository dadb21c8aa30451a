#include "drift/algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/vector_math.hpp"

namespace fewread::drift {

Eigenpairs leading_eigenpairs(const Matrix& symmetric, int count) {
  const int size = symmetric.rows();
  const Eigen::MatrixXd copy = Eigen::Map<const Eigen::MatrixXf>(symmetric.values().data(), size, size).cast<double>();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(copy);
  Eigenpairs pairs{.vectors = Matrix(std::min(count, size), size)};
  for (int k = 0; k < pairs.vectors.rows(); ++k) {
    pairs.values.push_back(static_cast<float>(solver.eigenvalues()(size - 1 - k)));
    for (int j = 0; j < size; ++j) pairs.vectors(k, j) = static_cast<float>(solver.eigenvectors()(j, size - 1 - k));
  }
  return pairs;
}

Matrix cosine_basis(int count, int lines) {
  Matrix basis(std::min(count, lines), lines);
  for (int a = 0; a < basis.rows(); ++a) {
    for (int i = 0; i < lines; ++i)
      basis(a, i) = static_cast<float>(std::sqrt((a == 0 ? 1.0 : 2.0) / lines) *
                                       std::cos(std::numbers::pi * a * (i + 0.5) / lines));
  }
  return basis;
}

std::vector<float> least_squares(const Matrix& regressors, std::span<const float> target) {
  const int size = regressors.rows();
  Eigen::MatrixXd gram(size, size);
  Eigen::VectorXd products(size);
  for (int a = 0; a < size; ++a) {
    products(a) = dot(regressors.row(a), target);
    for (int b = 0; b <= a; ++b) gram(a, b) = gram(b, a) = dot(regressors.row(a), regressors.row(b));
  }
  gram.diagonal().array() += 1e-8 * gram.trace() / size;
  const Eigen::VectorXd solution = gram.ldlt().solve(products);
  return {solution.begin(), solution.end()};
}

}  // namespace fewread::drift
