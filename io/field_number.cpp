#include "io/field_number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"

namespace fewread::io {
namespace {

constexpr std::array<std::string_view, 10> kWordsForNoValue{"NA",   "N/A",  "n/a",  "#N/A",  "<NA>",
                                                            "null", "NULL", "None", "#NUM!", "#DIV/0!"};
constexpr std::string_view kUnicodeMinus = "\xE2\x88\x92";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

template <typename T>
std::optional<T> parse_plain(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc::invalid_argument || end != text.data() + text.size()) return std::nullopt;
  if (error == std::errc{}) return value;
  return static_cast<T>(std::strtod(std::string(text).c_str(), nullptr));  // tells underflow from overflow
}

}  // namespace

template <typename T>
std::optional<T> parse_field(std::string_view field) {
  if (const auto value = parse_plain<T>(field)) return value;
  if (field.starts_with(kNoBreakSpace)) field.remove_prefix(kNoBreakSpace.size());
  if (field.ends_with(kNoBreakSpace)) field.remove_suffix(kNoBreakSpace.size());
  field = trim(field);
  if (std::ranges::find(kWordsForNoValue, field) != kWordsForNoValue.end()) return std::numeric_limits<T>::quiet_NaN();
  std::string plain(field);
  if (plain.starts_with(kUnicodeMinus)) plain.replace(0, kUnicodeMinus.size(), "-");
  if (plain.starts_with('+') && !plain.starts_with("+-")) plain.erase(0, 1);
  std::ranges::replace(plain, ',', '.');
  return parse_plain<T>(plain);
}

template std::optional<float> parse_field(std::string_view);
template std::optional<double> parse_field(std::string_view);

bool is_plain_integer(std::string_view field) {
  field = trim(field);
  if (field.starts_with('-') || field.starts_with('+')) field.remove_prefix(1);
  return !field.empty() && std::ranges::all_of(field, [](char c) { return c >= '0' && c <= '9'; });
}

void DecimalMarks::note(std::string_view number, size_t line) {
  if (point_.line == 0 && number.find('.') != std::string_view::npos) point_ = {std::string(number), line};
  const size_t comma = comma_is_decimal_ ? std::string_view::npos : number.find(',');
  if (comma == std::string_view::npos) return;
  if (comma_.line == 0) comma_ = {std::string(number), line};
  const size_t first = number.find_first_of("0123456789");
  const std::string_view after = number.substr(comma + 1);
  comma_is_decimal_ =
      first > comma || comma - first > 3 || number[first] == '0' || after.size() != 3 || !is_plain_integer(after);
}

void DecimalMarks::check(const std::string& name, char separator) const {
  if (comma_.line == 0) return;
  if (point_.line != 0) {
    refuse("{}:{}: {} has a comma, but {} on line {} has a point. Use one decimal mark and no thousands separator.",
           name, comma_.line, excerpt(comma_.text), excerpt(point_.text), point_.line);
  }
  if (!comma_is_decimal_ && separator != ';') {
    refuse("{}:{}: the comma in {} may mark decimals or thousands. Use a decimal point and no thousands separator.",
           name, comma_.line, excerpt(comma_.text));
  }
}

}  // namespace fewread::io
