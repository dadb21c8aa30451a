#include "repair/input_metric.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <numeric>

#include "core/vector_math.hpp"

namespace fewread::repair {
namespace {

constexpr double kDamping = 0.01;
/// Of the search for the weights that lie on a bound. It nearly always settles in three or four.
constexpr int kMostRounds = 8;

}  // namespace

InputMetric::InputMetric(const Matrix& second_moment)
    : inverse_(second_moment.shape()), order_(second_moment.rows()), pushes_(second_moment.shape()) {
  const int size = second_moment.rows();
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, std::greater(), [&](int input) { return second_moment(input, input); });
  Eigen::MatrixXd moment(size, size);
  for (const auto [a, b] : all_cells(second_moment.shape())) moment(a, b) = second_moment(order_[a], order_[b]);
  const double damping = moment.trace() > 0 ? kDamping * moment.trace() / size : 1;
  moment.diagonal().array() += damping;
  const Eigen::MatrixXd inverse = moment.llt().solve(Eigen::MatrixXd::Identity(size, size));
  // With inv(H) = L L^T, column a of L is how the later weights best follow weight a, once the earlier ones are fixed.
  const Eigen::MatrixXd lower = inverse.llt().matrixL();
  for (const auto [a, b] : all_cells(second_moment.shape())) {
    inverse_(order_[a], order_[b]) = static_cast<float>(inverse(a, b));
    pushes_(a, b) = static_cast<float>(lower(b, a) / lower(a, a));
  }
  for (int input = 0; input < size; ++input)
    diagonal_.push_back(second_moment(input, input) + static_cast<float>(damping));
}

/// A primal-dual active set method. With the weights F held at errors e, the others move by inv(H)[:, F] m, where
/// inv(H)[F, F] m = e. A weight is held once it leaves its range, and let go once its m pulls it back inside.
std::vector<float> InputMetric::nearest(std::span<const float> wanted, std::span<const float> low,
                                        std::span<const float> high) const {
  const int size = static_cast<int>(wanted.size());
  std::vector<float> aims(wanted.begin(), wanted.end());
  std::vector<int> sides(size);  // -1 or 1 for a weight that is held at its low or its high end
  for (int round = 0; round < kMostRounds; ++round) {
    bool moved = false;
    std::vector<int> held;
    for (int j = 0; j < size; ++j) {
      const float slack = 1e-5F * (high[j] - low[j]);
      if (sides[j] == 0 && (aims[j] < low[j] - slack || aims[j] > high[j] + slack)) {
        sides[j] = aims[j] < low[j] ? -1 : 1;
        moved = true;
      }
      if (std::abs(sides[j]) == 2) std::tie(sides[j], moved) = std::pair(0, true);
      if (sides[j] != 0) held.push_back(j);
    }
    if (!moved) break;
    const auto count = std::ssize(held);
    Eigen::MatrixXd among(count, count);
    Eigen::VectorXd errors(count);
    for (int a = 0; a < count; ++a) {
      errors(a) = (sides[held[a]] < 0 ? low : high)[held[a]] - wanted[held[a]];
      for (int b = 0; b <= a; ++b) among(a, b) = inverse_(held[a], held[b]);
    }
    const Eigen::VectorXd pulls = among.llt().solve(errors);
    std::ranges::copy(wanted, aims.begin());
    for (int a = 0; a < count; ++a) {
      const int j = held[a];
      add_scaled(aims, static_cast<float>(pulls(a)), inverse_.row(j));
      if (low[j] < high[j] && pulls(a) * sides[j] > 0) sides[j] *= 2;  // to be let go
    }
  }
  for (int j = 0; j < size; ++j) aims[j] = std::clamp(aims[j], low[j], high[j]);
  return aims;
}

}  // namespace fewread::repair
