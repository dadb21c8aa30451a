#include "health/screen/operands.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/lists.hpp"
#include "health/parallel.hpp"
#include "health/screen/cpu/kernels.hpp"

namespace fewread::health {
namespace {

/// A tensor core aligns a subnormal operand as if it were the least normal number, so the bound counts it as one.
Matrix magnitudes(Matrix values, const FloatFormat& format) {
  const auto least = static_cast<float>(power_of_two(format.min_exponent()));
  for (float& value : values.values()) value = value == 0 ? 0 : std::max(std::abs(value), least);
  return values;
}

}  // namespace

std::string name_of(NumberType type) { return std::string(type == NumberType::Int8 ? "int8" : format_of(type).name); }

FloatFormat format_of(NumberType type) { return std::array{kFp32, kFp16, kBf16}.at(static_cast<size_t>(type)); }

Matrix draw_operand(NumberType type, Shape shape, Stream stream, int threads) {
  Matrix values(shape);
  run_shares(shape.rows, threads, [&](int row) {
    Draws draws(stream.child(row));
    if (type == NumberType::Int8) {
      for (float& value : values.row(row)) value = static_cast<float>(draws() % 32) - 16;
      return;
    }
    const FloatFormat format = format_of(type);
    for (float& value : values.row(row)) value = static_cast<float>(format.round(draws() * 0x1p-31 - 1));
  });
  return values;
}

std::vector<std::uint8_t> stored_as(NumberType type, const Matrix& values, int threads) {
  if (type == NumberType::Int8) {
    return each<std::uint8_t>(values.values(), [](float value) { return static_cast<std::int8_t>(value); });
  }
  const size_t row_bytes = static_cast<size_t>(values.cols()) * result_bytes(type);
  std::vector<std::uint8_t> bytes(row_bytes * values.rows());
  run_shares(values.rows(), threads, [&](int row) { store_floats(type, values.row(row), &bytes[row * row_bytes]); });
  return bytes;
}

Expectation expect_product(NumberType type, const Matrix& a, const Matrix& b, double growth, int threads) {
  Expectation expected{.reference = product_in_doubles(a, b, threads)};
  if (type == NumberType::Int8) {
    expected.tolerance.resize(expected.reference.size());
    return expected;
  }
  const FloatFormat format = format_of(type);
  const double unit = power_of_two(-format.fraction_bits - 1);
  const double least_normal = power_of_two(format.min_exponent());  // below it, rounding errs by a fixed amount
  growth += a.cols() * 0x1p-52;                                     // the reference's own error
  expected.tolerance = product_in_doubles(magnitudes(a, format), magnitudes(b, format), threads);
  for (size_t i = 0; i < expected.tolerance.size(); ++i) {
    const double of_sum = growth * expected.tolerance[i];
    expected.tolerance[i] = of_sum + unit * std::max(std::abs(expected.reference[i]) + of_sum, least_normal);
  }
  return expected;
}

}  // namespace fewread::health
