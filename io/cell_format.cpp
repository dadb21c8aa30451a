#include "io/cell_format.hpp"

#include <fmt/format.h>

#include <cctype>
#include <chrono>
#include <cmath>

#include "core/quantities.hpp"

namespace fewread::io {

CellFormat builtin_cell_format(int id) {
  const auto within = [&](int first, int last) { return id >= first && id <= last; };
  if (within(9, 10)) return CellFormat::Percent;
  if (within(18, 21) || within(32, 33) || within(45, 47)) return CellFormat::Duration;
  return within(14, 22) || within(27, 36) || within(50, 58) ? CellFormat::Date : CellFormat::Number;
}

CellFormat coded_cell_format(std::string_view code) {
  std::string symbols;  // without literal text, colours and locales
  for (size_t at = 0; at < code.size(); ++at) {
    const char symbol = code[at];
    if (symbol == '\\' || symbol == '_' || symbol == '*') {
      ++at;
    } else if (symbol == '"' || symbol == '[') {
      const size_t end = std::min(code.find(symbol == '[' ? ']' : '"', at + 1), code.size());
      const bool elapsed = symbol == '[' && code.find_first_not_of("hHmMsS", at + 1) == end;
      if (elapsed) symbols += 'h';
      at = end;
    } else {
      symbols += static_cast<char>(std::tolower(static_cast<unsigned char>(symbol)));
    }
  }
  const auto uses = [&](const char* any) { return symbols.find_first_of(any) != std::string::npos; };
  if (uses("%")) return CellFormat::Percent;
  if (uses("yd")) return CellFormat::Date;
  if (uses("hs")) return CellFormat::Duration;
  return uses("m") ? CellFormat::Date : CellFormat::Number;
}

std::string cell_number_text(const std::string& stored, CellFormat format, bool from_1904) {
  using namespace std::chrono;
  constexpr double kLastDay = 2'958'465;  // 31 December 9999
  const auto value = format == CellFormat::Number ? std::nullopt : parse_number(stored);
  if (!value) return stored;
  // 15 digits are what a spreadsheet shows, and leave out the rounding of the product.
  if (format == CellFormat::Percent) return fmt::format("{:.15g}%", *value * 100);
  if (format == CellFormat::Duration) return fmt::format("{:.15g}s", *value * kSecondsPerDay);
  if (!(*value >= 0) || *value > kLastDay) return "#DATE!";
  // The usual count includes a 29 February 1900, so from March of that year on it starts a day early.
  const sys_days start = from_1904 ? 1904y / January / 1 : 1899y / December / (*value < 61 ? 31 : 30);
  const auto moment = start + milliseconds(std::llround(*value * kSecondsPerDay * 1e3));
  const sys_days day = floor<days>(moment);
  const year_month_day date(day);
  const hh_mm_ss time(moment - day);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), time.hours().count(),
                     time.minutes().count(), time.seconds().count(), time.subseconds().count());
}

}  // namespace fewread::io
