#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace fewread::decoders {

/// A Kautz-Singleton d-disjunct matrix: no item's tests are covered by those of d others. Item j is the polynomial over
/// GF(q) whose coefficients are j's digits, and it is in test a q + f(a) for each a.
class DisjunctMatrix {
 public:
  DisjunctMatrix(int items, int disjunct);

  int tests() const { return order_ * order_; }
  std::span<const int> tests_of(int item) const { return std::span(tests_).subspan(size_t{1} * item * order_, order_); }
  /// A 0/1 row for each test.
  Matrix rows() const;

  /// The items that are in no negative test.
  std::vector<int> possible(const std::vector<bool>& positive) const;
  /// Of those, the ones that alone explain some positive test.
  std::vector<int> definite(const std::vector<bool>& positive) const;

 private:
  int items_;
  int order_;  ///< q
  std::vector<int> tests_;
};

}  // namespace fewread::decoders
