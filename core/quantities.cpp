#include "core/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/text.hpp"

namespace fewread {
namespace {

template <typename T>
std::optional<T> parse_whole(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Undoes the error of a change of unit, so that 0.7% is the same double as 0.007, and 100ns the same as 1e-7.
std::optional<double> to_15_digits(double value) { return parse_whole<double>(fmt::format("{:.15g}", value)); }

}  // namespace

std::optional<double> parse_number(std::string_view text) { return parse_whole<double>(text); }

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto exact = parse_whole<std::int64_t>(text)) return exact;
  const auto number = parse_number(text);
  if (!number || *number != std::trunc(*number) || std::abs(*number) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(*number);
}

std::optional<double> parse_quantity(std::string_view text, std::span<const PhysicalUnit> units) {
  text = trim(text);
  for (const PhysicalUnit& unit : units) {
    if (!text.ends_with(unit.name)) continue;
    const auto count = parse_number(text.substr(0, text.size() - unit.name.size()));
    if (count) return unit.name.empty() ? count : to_15_digits(*count * unit.factor);
  }
  return std::nullopt;
}

std::optional<double> parse_fraction(std::string_view text) {
  return parse_quantity(text, std::array<PhysicalUnit, 2>{{{"%", 0.01}, {""}}});
}

std::optional<double> parse_duration(std::string_view text) {
  const auto seconds = parse_quantity(text, kTimeUnits);
  return seconds ? seconds : parse_number(text);
}

std::optional<double> parse_energy(std::string_view text) {
  constexpr std::array<PhysicalUnit, 9> kUnits{{{"J"},
                                                {"mJ", 1e-3},
                                                {"uJ", 1e-6},
                                                {"µJ", 1e-6},
                                                {"μJ", 1e-6},
                                                {"nJ", 1e-9},
                                                {"pJ", 1e-12},
                                                {"fJ", 1e-15},
                                                {""}}};
  return parse_quantity(text, kUnits);
}

std::optional<double> parse_conductance(std::string_view text) {
  const auto microsiemens = parse_quantity(text, kMicrosiemens);
  return microsiemens ? microsiemens : parse_number(text);
}

std::optional<Shape> parse_shape(std::string_view text) {
  const size_t cross = text.find_first_of("xX");
  const auto rows = parse_whole<int>(text.substr(0, cross));
  const auto cols = cross == std::string_view::npos ? rows : parse_whole<int>(text.substr(cross + 1));
  if (!rows || !cols) return std::nullopt;
  return Shape{*rows, *cols};
}

std::optional<bool> parse_boolean(std::string_view text) {
  std::string word(trim(text));
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

std::string format_duration(double seconds) {
  for (const PhysicalUnit& unit : kTimeUnits) {
    const double count = seconds / unit.factor;
    if (count >= 1 && std::abs(count - std::round(count)) < 1e-9) return fmt::format("{:.0f}{}", count, unit.name);
  }
  return fmt::format("{:g}s", seconds);
}

std::string format_percent(double fraction) { return fmt::format("{:g}%", fraction * 100); }

}  // namespace fewread
