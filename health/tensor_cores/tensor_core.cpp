#include "health/tensor_cores/tensor_core.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/error.hpp"

namespace fewread::health {
namespace {

struct Product {
  double value;  ///< exact
  int exponent;  ///< the operands' exponents added, so that the significand may reach almost 4
};

double add_block(const TensorCore& core, std::span<const Product> products, double c) {
  double ordinary_sum = c;
  int largest = core.min_exponent;
  if (c != 0) largest = std::max(largest, kFp32.exponent_of(c));
  for (const Product& product : products) {
    ordinary_sum += product.value;
    if (product.value != 0) largest = std::max(largest, product.exponent);
  }
  if (!std::isfinite(ordinary_sum)) return ordinary_sum;  // Inf and NaN combine as in IEEE 754

  const auto cut = [&](double term) {
    return static_cast<std::int64_t>(std::ldexp(term, core.aligned_bits - largest));
  };
  std::int64_t sum = cut(c);
  for (const Product& product : products) sum += cut(product.value);
  return core.output.round(std::ldexp(static_cast<double>(sum), largest - core.aligned_bits), core.result_bits,
                           core.rounding);
}

}  // namespace

void TensorCore::check() const {
  if (input == kFp32) refuse("no tensor core takes fp32 inputs. Use tf32, which is fp32 cut to 10 fraction bits.");
  if (output != kFp32 && output != kFp16) refuse("no tensor core gives {} results. Use fp32 or fp16.", output.name);
  const auto within = [](const char* what, int value, int low, int high) {
    if (value < low || value > high) refuse("{} is {}. Give a value from {} to {}.", what, value, low, high);
  };
  within("the block size", block, 1, kMaxBlock);
  within("the number of aligned bits", aligned_bits, 1, kMaxAlignedBits);
  within("the number of result bits", result_bits, 1, output.fraction_bits);
  within("the least exponent", min_exponent, kLowestExponent, -kLowestExponent);
  if (path == MmaPath::Widened && (input.word_bits != 8 || block % 2 != 0)) {
    refuse("the widened path needs e4m3 or e5m2 inputs and an even block size. Use the direct path.");
  }
}

int TensorCore::product_at(int position) const {
  if (path == MmaPath::Direct) return position;
  const int within = position % block;
  return within / 2 * 4 + position / block * 2 + within % 2;
}

std::uint32_t TensorCore::dot(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b,
                              std::uint32_t c) const {
  if (a.size() != b.size()) throw std::invalid_argument("a and b differ in length");
  const FloatFormat operands = operand_format();
  std::vector<Product> products(group());
  double d = output.decode(c);
  for (size_t first = 0; first < a.size(); first += products.size()) {
    for (int position = 0; position < group(); ++position) {
      const size_t k = first + product_at(position);
      const double x = k < a.size() ? input.decode(a[k]) : 0;
      const double y = k < a.size() ? input.decode(b[k]) : 0;
      products[position] = {x * y, operands.exponent_of(x) + operands.exponent_of(y)};
    }
    if (path == MmaPath::Direct) {
      d = add_block(*this, products, d);
    } else {
      const double half = add_block(*this, std::span(products).first(block), 0);
      d = output.round(d + add_block(*this, std::span(products).last(block), half));
    }
  }
  return output.encode(d);
}

double TensorCore::error_growth(int depth) const {
  // A block loses less than 2^(E - F) on each of N + 1 terms, and one unit in its result's last place. Both 2^E and
  // the result are at most the sum of the magnitudes so far, errors included, so the losses compound.
  const double per_block = (block + 1) * power_of_two(-aligned_bits) + power_of_two(-result_bits);
  const int groups = (depth + group() - 1) / group();
  const double per_group = path == MmaPath::Direct
                               ? std::log1p(per_block)
                               : 2 * std::log1p(per_block) + std::log1p(power_of_two(-output.fraction_bits - 1));
  return std::expm1(groups * per_group);
}

}  // namespace fewread::health
