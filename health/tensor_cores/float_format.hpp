#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fewread::health {

enum class RoundingRule : std::uint8_t { TowardZero, NearestEven };

/// A binary floating-point format, whose words are the low `word_bits` of an integer.
struct FloatFormat {
  std::string_view name;
  int exponent_bits = 0;
  int fraction_bits = 0;
  int word_bits = 0;         ///< tf32 has 13 unused bits at the low end
  bool has_infinity = true;  ///< e4m3 uses its last exponent for numbers, and has one NaN of each sign
  RoundingRule conversion = RoundingRule::NearestEven;

  constexpr int min_exponent() const { return 2 - (1 << (exponent_bits - 1)); }
  double largest() const;

  /// The value of a word. Unused bits are ignored.
  double decode(std::uint32_t word) const;
  /// The word of round(value). Every NaN becomes the positive one with all bits set.
  std::uint32_t encode(double value) const;
  /// Converts to this format. Overflow gives Inf, or NaN where the format has none.
  double round(double value) const { return round(value, fraction_bits, conversion); }
  /// The same, to as many fraction bits as the format has or fewer.
  double round(double value, int bits, RoundingRule rounding) const;
  /// max(floor(log2 |value|), min_exponent), of a finite value other than zero.
  int exponent_of(double value) const;

  bool operator==(const FloatFormat&) const = default;
};

inline constexpr FloatFormat kFp32{"fp32", 8, 23, 32};
inline constexpr FloatFormat kFp16{"fp16", 5, 10, 16};
inline constexpr FloatFormat kBf16{"bf16", 8, 7, 16};
inline constexpr FloatFormat kTf32{"tf32", 8, 10, 32, true, RoundingRule::TowardZero};
inline constexpr FloatFormat kE4m3{"e4m3", 4, 3, 8, false};
inline constexpr FloatFormat kE5m2{"e5m2", 5, 2, 8};
inline constexpr std::array kFloatFormats{kFp32, kFp16, kBf16, kTf32, kE4m3, kE5m2};

/// Refuses an unknown name.
FloatFormat float_format(std::string_view name);

/// 2^exponent, for -1022 to 1023.
double power_of_two(int exponent);

}  // namespace fewread::health
