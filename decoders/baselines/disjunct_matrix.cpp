#include "decoders/baselines/disjunct_matrix.hpp"

#include <algorithm>

namespace fewread::decoders {
namespace {

bool is_prime(int number) {
  for (int divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) return false;
  }
  return true;
}

/// Polynomials of degree below l agree in at most l - 1 points, so d of them cover another only if d (l - 1) >= q.
int least_order(int items, int disjunct) {
  for (int q = 2;; ++q) {
    int digits = 1;
    for (int reach = q; reach < items; reach *= q) ++digits;
    if (is_prime(q) && q - 1 >= disjunct * (digits - 1)) return q;
  }
}

}  // namespace

DisjunctMatrix::DisjunctMatrix(int items, int disjunct) : items_(items), order_(least_order(items, disjunct)) {
  for (int item = 0; item < items; ++item) {
    for (int point = 0; point < order_; ++point) {
      int value = 0;
      for (int rest = item, power = 1; rest > 0; rest /= order_, power = power * point % order_)
        value += rest % order_ * power;
      tests_.push_back(point * order_ + value % order_);
    }
  }
}

Matrix DisjunctMatrix::rows() const {
  Matrix result(tests(), items_);
  for (int item = 0; item < items_; ++item) {
    for (const int test : tests_of(item)) result(test, item) = 1;
  }
  return result;
}

std::vector<int> DisjunctMatrix::possible(const std::vector<bool>& positive) const {
  std::vector<int> kept;
  for (int item = 0; item < items_; ++item) {
    if (std::ranges::all_of(tests_of(item), [&](int test) { return positive[test]; })) kept.push_back(item);
  }
  return kept;
}

std::vector<int> DisjunctMatrix::definite(const std::vector<bool>& positive) const {
  std::vector<int> kept = possible(positive);
  std::vector<int> explainers(tests());
  for (const int item : kept) {
    for (const int test : tests_of(item)) ++explainers[test];
  }
  std::erase_if(
      kept, [&](int item) { return std::ranges::none_of(tests_of(item), [&](int t) { return explainers[t] == 1; }); });
  return kept;
}

}  // namespace fewread::decoders
