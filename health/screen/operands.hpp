// The compute probe's inputs, and what their product should be.
#pragma once

#include <vector>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "health/screen/checks.hpp"
#include "health/tensor_cores/float_format.hpp"

namespace fewread::health {

inline constexpr std::array kNumberTypes{NumberType::Fp32, NumberType::Fp16, NumberType::Bf16, NumberType::Int8};

std::string name_of(NumberType type);
/// Not for int8.
FloatFormat format_of(NumberType type);

/// Uniform on [-1, 1) and rounded to the type; for int8, uniform on -16 .. 15.
Matrix draw_operand(NumberType type, Shape shape, Stream stream, int threads);

/// The values as the type stores them.
std::vector<std::uint8_t> stored_as(NumberType type, const Matrix& values, int threads);

struct Expectation {
  std::vector<double> reference;  ///< R = A B^T in float64
  std::vector<double> tolerance;  ///< g S + u_out (|R| + g S), where S = |A| |B|^T; 0 for int8
};

/// Always computed on the host, so that a GPU does not vouch for itself. `growth` is g.
Expectation expect_product(NumberType type, const Matrix& a, const Matrix& b, double growth, int threads);

}  // namespace fewread::health
