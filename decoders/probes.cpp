#include "decoders/probes.hpp"

#include <algorithm>
#include <bit>

#include "core/vector_math.hpp"

namespace fewread {

Matrix random_signs(int count, int lines, Stream stream) {
  Matrix probes(count, lines);
  stream.fill_signs(probes.values());
  return probes;
}

Matrix sparse_signs(int count, int lines, Stream stream) {
  Matrix probes(count, lines);
  Draws draws(stream);
  for (int p = 0; p < count; ++p) {
    for (const auto line : draws.distinct(std::max(1, lines / 4), lines))
      probes.row(p)[line] = draws() % 2 == 0 ? 1 : -1;
  }
  return probes;
}

Matrix one_hot(int count, int lines) {
  Matrix probes(count, lines);
  for (int p = 0; p < count; ++p) probes(p, p) = 1;
  return probes;
}

Matrix hadamard(int lines) {
  Matrix probes(static_cast<int>(std::bit_ceil(static_cast<unsigned>(lines))), lines);
  for (int p = 0; p < probes.rows(); ++p) {
    for (int j = 0; j < lines; ++j) probes(p, j) = std::popcount(static_cast<unsigned>(p & j)) % 2 == 0 ? 1 : -1;
  }
  return probes;
}

std::vector<int> dense_among(const Matrix& probes, int most) {
  std::vector<int> dense;
  for (int p = 0; p < probes.rows() && std::ssize(dense) < most; ++p) {
    const float largest = max_abs(probes.row(p));
    if (5 * energy(probes.row(p)) > largest * largest * static_cast<float>(probes.cols())) dense.push_back(p);
  }
  return dense;
}

}  // namespace fewread
