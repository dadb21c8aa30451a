#include "decoders/learned_chip.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"

namespace fewread {

bool LearnedChip::any() const {
  return has_field() || curvature != 0 || std::ranges::any_of(kDirections, [&](Direction d) {
           return has_channels(d) || !lost[d].empty() || pinned_share[d] > 0;
         });
}

Matrix legendre_basis(int count, int lines) {
  Matrix basis(count, lines);
  for (int line = 0; line < lines; ++line) {
    const double x = (2.0 * line + 1) / lines - 1;
    for (int degree = 0; degree < count; ++degree)
      basis(degree, line) = static_cast<float>(std::sqrt(2 * degree + 1) * std::legendre(degree, x));
  }
  return basis;
}

Matrix field_of(const Matrix& terms, Shape shape) {
  const Matrix down = legendre_basis(terms.rows(), shape.rows);
  const Matrix across = legendre_basis(terms.cols(), shape.cols);
  Matrix field(shape);
  for (int a = 0; a < terms.rows(); ++a) {
    std::vector<float> profile(shape.cols);
    for (int b = 0; b < terms.cols(); ++b) add_scaled(profile, terms(a, b), across.row(b));
    for (int row = 0; row < shape.rows; ++row) add_scaled(field.row(row), down(a, row), profile);
  }
  return field;
}

Matrix bent(Matrix probes, float curvature) {
  for (float& x : probes.values()) x += curvature * (x * x - 1) * x;
  return probes;
}

}  // namespace fewread
