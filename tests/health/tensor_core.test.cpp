#include "health/tensor_cores/tensor_core.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/random.hpp"
#include "health/screen/device.hpp"
#include "tests/vector_levels.hpp"

namespace fewread {
namespace {

using Words = std::vector<std::uint32_t>;

std::uint32_t dot_on(const health::TensorCore& core, const Words& a, const Words& b, std::uint32_t c) {
  return core.dot(a, b, c);
}

/// Every unit of each generation, and two of a user's own.
std::vector<health::TensorCore> all_cores() {
  std::vector<health::TensorCore> cores{
      health::custom_tensor_core(health::kBf16, health::kFp16, 3, 7),
      health::custom_tensor_core(health::kTf32, health::kFp32, 40, health::TensorCore::kMaxAlignedBits)};
  cores.back().rounding = health::RoundingRule::NearestEven;
  for (const char* gpu : {"V100", "Ada", "H100", "B200"}) {
    for (const health::FloatFormat& input : health::kFloatFormats) {
      for (const health::FloatFormat& output : {health::kFp32, health::kFp16}) {
        for (const health::MmaPath path : {health::MmaPath::Direct, health::MmaPath::Widened}) {
          refusal([&] { cores.push_back(health::tensor_core(gpu, input, output, path)); });
        }
      }
    }
  }
  return cores;
}

/// Each row has its own scale, from below the format's subnormals to past its largest number.
Matrix wide_ranging(const health::FloatFormat& format, Shape shape, Draws& draws) {
  Matrix values(shape);
  for (int i = 0; i < shape.rows; ++i) {
    const double exponent = i % 2 == 0 ? 0 : (1.1 - 2.3 * draws.uniform()) * format.min_exponent();
    for (float& value : values.row(i)) {
      value = static_cast<float>(draws.normal() * std::exp2(exponent) * (draws.below(4) > 0 ? 1 : 0));
    }
  }
  return values;
}

}  // namespace

TEST_CASE("every word of a short format survives decoding and encoding") {
  for (const health::FloatFormat& format : {health::kFp16, health::kBf16, health::kE4m3, health::kE5m2}) {
    int wrong = 0;
    for (std::uint32_t word = 0; word < 1U << format.word_bits; ++word) {
      const double value = format.decode(word);
      wrong += format.encode(value) != (std::isnan(value) ? (1U << (format.word_bits - 1)) - 1 : word);
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("conversion rounds to nearest even, but truncates for tf32") {
  CHECK(health::kFp16.encode(1 + 0x1p-11) == 0x3c00);
  CHECK(health::kFp16.encode(1 + 3 * 0x1p-11) == 0x3c02);
  CHECK(health::kFp16.encode(65519) == 0x7bff);
  CHECK(health::kFp16.encode(-65520) == 0xfc00);
  CHECK(health::kFp16.encode(0x1p-25) == 0);
  CHECK(health::kTf32.encode(2 - 0x1p-23) == 0x3fffe000);
  CHECK(health::kE4m3.decode(0x7e) == 448);
  CHECK(health::kE4m3.encode(464) == 0x7e);
  CHECK(health::kE4m3.encode(465) == 0x7f);
  Draws draws(Stream(1));
  for (int i = 0; i < 1000; ++i) {
    const double value = draws.normal() * std::exp2(300 * draws.uniform() - 160);
    REQUIRE(health::kFp32.encode(value) == std::bit_cast<std::uint32_t>(static_cast<float>(value)));
  }
}

TEST_CASE("Inf and NaN combine as in IEEE 754") {
  const health::TensorCore core = health::tensor_core("H100", health::kFp16);
  CHECK(dot_on(core, {0x7c00, 0x3c00}, {0xbc00, 0x3c00}, 0) == 0xff800000);
  CHECK(dot_on(core, {0x3c00}, {0x3c00}, 0x7f800000) == 0x7f800000);
  CHECK(dot_on(core, {0x7c00}, {0}, 0) == 0x7fffffff);
  CHECK(dot_on(core, {0x7c00}, {0x3c00}, 0xff800000) == 0x7fffffff);
  CHECK(dot_on(core, {0xfe00}, {0}, 0) == 0x7fffffff);
  CHECK(dot_on(health::tensor_core("Ada", health::kE4m3, health::kFp16), {0xff}, {0x38}, 0) == 0x7fff);
}

TEST_CASE("results overflow to Inf, but products do not") {
  const health::TensorCore core = health::tensor_core("A100", health::kBf16);
  CHECK(dot_on(core, {0x7f00}, {0xc000}, 0) == 0xff800000);
  CHECK(dot_on(core, {0x7f00, 0xff00}, {0x7f00, 0x7f00}, 0) == 0);
  CHECK(dot_on(health::tensor_core("A100", health::kFp16, health::kFp16), {0x4c00}, {0x3c00}, 0x7bff) ==
        0x7c00);  // 65504 + 16, a tie
  CHECK(dot_on(health::tensor_core("A100", health::kFp16, health::kFp16), {0x4b80}, {0x3c00}, 0x7bff) == 0x7bff);
}

TEST_CASE("subnormals are kept") {
  const health::TensorCore core = health::tensor_core("H100", health::kFp16);
  CHECK(dot_on(core, {0x0001}, {0x0001}, 0) == health::kFp32.encode(0x1p-48));
  CHECK(dot_on(core, {0}, {0}, 0x00000001) == 0x00000001);
  CHECK(dot_on(core, {0x8000}, {0x3c00}, 0x80000000) == 0);
  // 2^-24 aligns as 2^-14, so that a c of 2^-40 falls below the 25 bits that are kept.
  CHECK(dot_on(core, {0x0001}, {0x3c00}, health::kFp32.encode(0x1p-40)) == health::kFp32.encode(0x1p-24));
  CHECK(dot_on(health::tensor_core("H100", health::kFp16, health::kFp16), {0x0003}, {0x3800}, 0) == 0x0002);
}

TEST_CASE("a healthy V100 breaks the bound for rounding to nearest, and keeps its own") {
  const Words a{0x3c00, 0x0bff, 0x0bff, 0x0bff};
  const Words b{0x3c00, 0x1000, 0x1000, 0x1000};
  REQUIRE(dot_on(health::tensor_core("V100", health::kFp16), a, b, 0) == 0x3f800000);
  const double error = 3 * health::kFp16.decode(a[1]) * health::kFp16.decode(b[1]);
  CHECK(error / health::nearest_bound(4).growth / (1 + error) == Approx(1.5).margin(0.01));
  CHECK(error < health::gpu_bound(70, health::NumberType::Fp16, 4).growth);
  CHECK(health::gpu_bound(70, health::NumberType::Fp32, 4).growth == health::nearest_bound(4).growth);
  CHECK(health::gpu_bound(999, health::NumberType::Bf16, 4096).growth ==
        health::gpu_bound(70, health::NumberType::Fp16, 4096).growth);
}

TEST_CASE("each unit stays inside its bound where every cut loses nearly all it can") {
  for (const health::TensorCore& core : all_cores()) {
    if (core.output != health::kFp32) continue;
    const double c = 0x1p10;
    const double term = core.input.round(0.87) * core.input.round(1);
    for (int shift = 0; shift < 30; ++shift) {
      const Words a(3 * core.group(), core.input.encode(0.87));
      const Words b(a.size(), core.input.encode(1));
      const double exact = std::ldexp(c, shift) + term * a.size();
      const double d = health::kFp32.decode(core.dot(a, b, health::kFp32.encode(std::ldexp(c, shift))));
      REQUIRE(std::abs(d - exact) <= core.error_growth(static_cast<int>(a.size())) * exact);
    }
  }
}

TEST_CASE("the matrix form equals the plain dot product") {
  const bool moderate = GENERATE(false, true);  // such operands are multiplied in floats
  Draws draws(Stream(2));
  REQUIRE(all_cores().size() > 30);
  for (const health::TensorCore& core : all_cores()) {
    INFO(core.input.name << " to " << core.output.name << ", block " << core.block);
    const int depth = 1 + static_cast<int>(draws.below(70));
    Matrix a = wide_ranging(core.input, {18, depth}, draws);
    Matrix columns = wide_ranging(core.input, {35, depth}, draws);
    Matrix c = wide_ranging(core.output, {18, 35}, draws);
    std::ranges::fill(a.row(7), 0.0F);  // zeros times large values must not cut a tiny c
    std::ranges::fill(columns.row(7), static_cast<float>(std::min(0x1.8p39, core.input.largest() / 2)));
    c(7, 7) = 0x1.234p-120F;
    a(1, 0) = INFINITY;
    a(3, 0) = NAN;
    std::ranges::fill(a.row(5), static_cast<float>(core.input.round(2 - 0x1p-10, core.input.fraction_bits,
                                                                    health::RoundingRule::TowardZero) /
                                                   0.6999));
    std::ranges::fill(columns.row(5), 0.7F * a(5, 0));  // the largest sum that a block can have
    for (Matrix* operands : {&a, &columns}) {
      for (float& value : operands->values()) {
        const float size = std::abs(value);
        if (moderate && !(size > 0x1p-39 && size < std::min(0x1p40, core.input.largest()))) value = 0;
      }
    }
    const health::MmaSettings settings{.alpha = 0.7, .beta = -1.3, .threads = 2};
    const auto words = [&](std::span<const float> values, double scale) {
      Words result;
      for (const float value : values) result.push_back(core.input.encode(scale * value));
      return result;
    };
    Words plain;
    for (int i = 0; i < c.rows(); ++i) {
      for (int j = 0; j < c.cols(); ++j) {
        plain.push_back(dot_on(core, words(a.row(i), settings.alpha), words(columns.row(j), 1),
                               core.output.encode(settings.beta * c(i, j))));
      }
    }
    at_every_vector_level([&] {
      const Matrix d = health::multiply_add(core, a, columns.transposed(), c, settings);
      int wrong = 0;
      for (size_t i = 0; i < plain.size(); ++i) {
        wrong +=
            core.output.encode(d.values()[i]) != plain[i] || std::abs(core.output.decode(plain[i]) - d.values()[i]) > 0;
      }
      CHECK(wrong == 0);
    });
  }
}

TEST_CASE("units and shapes that do not exist are refused") {
  CHECK(mentions(refusal([] { health::tensor_core("V100", health::kBf16); }), "Use one of: fp16."));
  CHECK(mentions(refusal([] { health::tensor_core("Ada", health::kE4m3, health::kFp32, health::MmaPath::Widened); }),
                 "no widened path"));
  CHECK(mentions(refusal([] { health::multiply_add({.block = 0}, Matrix(1, 1), Matrix(1, 1)); }), "block size"));
  CHECK(mentions(refusal([] { health::multiply_add({}, Matrix(2, 3), Matrix(2, 3)); }), "3 columns"));
  CHECK(mentions(refusal([] { health::multiply_add({}, Matrix(2, 3), Matrix(3, 2), Matrix(2, 3)); }), "C is 2 x 3"));
}

}  // namespace fewread
