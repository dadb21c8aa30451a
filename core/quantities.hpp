// Numbers as users write them. Each parser returns nothing for text that is not wholly such a value.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <span>
#include "core/geometry.hpp"

namespace fewread {

inline constexpr double kSecondsPerDay = 86400;
inline constexpr double kSecondsPerYear = 365 * kSecondsPerDay;

/// "0.5", "+1e-3", and also "nan" and "inf".
std::optional<double> parse_number(std::string_view text);
/// "12", or "1e3".
std::optional<std::int64_t> parse_integer(std::string_view text);
/// "0.02" or "2%", which give the same bits.
std::optional<double> parse_fraction(std::string_view text);
/// Seconds, or a number with ns, us, ms, s, min, h, d, w, mo (a twelfth of a year) or y (365 days).
std::optional<double> parse_duration(std::string_view text);
/// Joules, or a number with fJ, pJ, nJ, uJ, mJ or J.
std::optional<double> parse_energy(std::string_view text);
/// Microsiemens, or a number with nS, uS, mS or S.
std::optional<double> parse_conductance(std::string_view text);

struct PhysicalUnit {
  std::string_view name;
  double factor = 1;
};

inline constexpr std::array<PhysicalUnit, 12> kTimeUnits{{{"y", kSecondsPerYear},
                                                          {"mo", kSecondsPerYear / 12},
                                                          {"d", kSecondsPerDay},
                                                          {"w", 7 * kSecondsPerDay},
                                                          {"h", 3600},
                                                          {"min", 60},
                                                          {"s"},
                                                          {"ms", 1e-3},
                                                          {"us", 1e-6},
                                                          {"µs", 1e-6},
                                                          {"μs", 1e-6},
                                                          {"ns", 1e-9}}};

inline constexpr std::array<PhysicalUnit, 6> kMicrosiemens{
    {{"uS"}, {"µS"}, {"μS"}, {"nS", 1e-3}, {"mS", 1e3}, {"S", 1e6}}};

/// A number and one of these units, times that unit's factor.
std::optional<double> parse_quantity(std::string_view text, std::span<const PhysicalUnit> units);

/// "256" or "512x128", rows first.
std::optional<Shape> parse_shape(std::string_view text);
/// true, yes, on and their opposites, in any case.
std::optional<bool> parse_boolean(std::string_view text);

/// "30d", in the largest unit that divides it.
std::string format_duration(double seconds);
/// "2%".
std::string format_percent(double fraction);

}  // namespace fewread
