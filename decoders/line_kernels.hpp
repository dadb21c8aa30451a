// Vector loops over the cells of one line.
#pragma once

#include <span>

#include "decoders/evidence.hpp"
#include "decoders/fault_map.hpp"

namespace fewread::decoders {

/// sums[j] += sum over p of factors(p, column) rows(p, j). Rows past the last of `factors` are left out.
void add_combination(std::span<float> sums, const Matrix& rows, const Matrix& factors, int column);

/// The correlations of each line's cells with the reads, for a walk over the lines that `sensed` senses. Neighbouring
/// lines are computed together, which loads each read once for all of them.
class LineCorrelations {
 public:
  static constexpr int kLines = 4;

  /// Only the reads of the directions in `counted` count. The evidence must outlive it, unchanged.
  LineCorrelations(const Evidence& evidence, Direction sensed, Both<bool> counted = {true, true});

  /// It holds until the next call.
  std::span<const float> of(int line);

 private:
  const Evidence& evidence_;
  Direction sensed_;
  Both<bool> counted_;
  Matrix block_;
  int first_;  ///< the line of the block's first row
};

/// values[j] = values[j]^2 / (strengths[j] + extra), or 0 where the divisor is.
void square_and_divide(std::span<float> values, std::span<const float> strengths, float extra);

/// sums[j] += factor a[j] b[j].
void add_products(std::span<float> sums, float factor, std::span<const float> a, std::span<const float> b);

/// The least and the largest of at least one value.
std::pair<float, float> extremes(std::span<const float> values);
int count_equal(std::span<const float> values, float value);

struct BestInput {
  int input = 0;
  float score = 0;  ///< correlation^2 / strength, over the reads of both directions
};

/// The first of a line's cells with the highest score.
BestInput best_input(const Evidence& evidence, Line line);

}  // namespace fewread::decoders
