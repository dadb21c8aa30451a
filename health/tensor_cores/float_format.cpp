#include "health/tensor_cores/float_format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/error.hpp"

namespace fewread::health {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// The exponent and fraction fields of a format, read as one number, rise with the magnitude.
std::uint32_t all_ones(const FloatFormat& format) { return (1U << (format.exponent_bits + format.fraction_bits)) - 1; }

std::uint32_t first_not_finite(const FloatFormat& format) {
  return format.has_infinity ? all_ones(format) >> format.fraction_bits << format.fraction_bits : all_ones(format);
}

int unused_bits(const FloatFormat& format) {
  return format.word_bits - 1 - format.exponent_bits - format.fraction_bits;
}

double magnitude_of(const FloatFormat& format, std::uint32_t fields) {
  const std::uint32_t above_least = std::max(fields >> format.fraction_bits, 1U) - 1;
  return (fields - (above_least << format.fraction_bits)) *
         power_of_two(static_cast<int>(above_least) + format.min_exponent() - format.fraction_bits);
}

}  // namespace

double power_of_two(int exponent) { return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52); }

double FloatFormat::largest() const { return magnitude_of(*this, first_not_finite(*this) - 1); }

int FloatFormat::exponent_of(double value) const {
  return std::max(static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7FF) - 1023, min_exponent());
}

double FloatFormat::decode(std::uint32_t word) const {
  const std::uint32_t fields = word >> unused_bits(*this) & all_ones(*this);
  const double sign = 1 - 2.0 * (word >> (word_bits - 1) & 1);
  if (fields < first_not_finite(*this)) return sign * magnitude_of(*this, fields);
  return has_infinity && fields == first_not_finite(*this) ? sign * kInfinity : kNan;
}

double FloatFormat::round(double value, int bits, RoundingRule rounding) const {
  if (std::isnan(value)) return value;
  double magnitude = std::abs(value);
  if (std::isfinite(value)) {
    const int last_place = exponent_of(value) - bits;
    const double steps = magnitude * power_of_two(-last_place);
    magnitude =
        (rounding == RoundingRule::TowardZero ? std::trunc(steps) : std::rint(steps)) * power_of_two(last_place);
  }
  if (magnitude > largest()) magnitude = has_infinity ? kInfinity : kNan;
  return std::copysign(magnitude, value);
}

std::uint32_t FloatFormat::encode(double value) const {
  const double rounded = round(value);
  if (std::isnan(rounded)) return all_ones(*this) << unused_bits(*this);
  std::uint32_t fields = first_not_finite(*this);
  if (std::isfinite(rounded)) {
    const int exponent = exponent_of(rounded);
    fields = (static_cast<std::uint32_t>(exponent - min_exponent()) << fraction_bits) +
             static_cast<std::uint32_t>(std::abs(rounded) * power_of_two(fraction_bits - exponent));
  }
  return static_cast<std::uint32_t>(std::signbit(rounded)) << (word_bits - 1) | fields << unused_bits(*this);
}

FloatFormat float_format(std::string_view name) {
  for (const FloatFormat& format : kFloatFormats) {
    if (format.name == name) return format;
  }
  refuse("{} is not a number format. {}", excerpt(name), suggest(name, kFloatFormats, &FloatFormat::name));
}

}  // namespace fewread::health
