#include "io/dates.hpp"

#include <array>
#include <chrono>
#include <cstring>
#include <ctime>
#include <span>
#include <string>

#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::io {
namespace {

// Patterns of strptime, in which a blank matches any number of them. A year of four digits is tried before one of two.
constexpr std::array kPlainDates{"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d",     "%d %b %Y",      "%d-%b-%Y",       "%b %d, %Y",
                                 "%b %d %Y", "%d-%b-%y", "%a, %d %b %Y", "%a, %b %d, %Y", "%a %b %d %T %Y", "%Y-%m"};
constexpr std::array kDayFirstDates{"%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y"};
constexpr std::array kMonthFirstDates{"%m/%d/%Y", "%m.%d.%Y", "%m-%d-%Y", "%m/%d/%y", "%m.%d.%y"};
constexpr std::array kTimesOfDay{" %I:%M:%S %p", " %I:%M %p", " %T", " %R"};

/// The seconds past midnight, UTC, of what follows a date.
std::optional<double> seconds_of_day(const char* rest) {
  if (*rest == '\0') return 0;
  if (*rest != 'T' && *rest != ' ' && *rest != ',') return std::nullopt;
  for (const char* pattern : kTimesOfDay) {
    std::tm time{};
    char* end = strptime(rest + 1, pattern, &time);
    if (end == nullptr) continue;
    const std::string_view fraction(end, *end == '.' ? 1 + std::strspn(end + 1, "0123456789") : 0);
    const double seconds = (time.tm_hour * 60 + time.tm_min) * 60 + time.tm_sec + parse_number(fraction).value_or(0);
    const std::string zone(trim(end + fraction.size()));
    if (zone.empty() || zone == "UTC" || zone == "GMT") return seconds;
    end = strptime(zone.c_str(), "%z", &time);
    if (end != nullptr && *end == '\0') return seconds - static_cast<double>(time.tm_gmtoff);
  }
  return std::nullopt;
}

std::optional<double> date_by_patterns(const std::string& text, std::span<const char* const> patterns) {
  for (const char* pattern : patterns) {
    std::tm time{.tm_mday = 1};
    const char* rest = strptime(text.c_str(), pattern, &time);
    if (rest == nullptr || time.tm_year < -900) continue;
    const auto date = std::chrono::year(time.tm_year + 1900) / (time.tm_mon + 1) / time.tm_mday;
    const std::optional<double> seconds = seconds_of_day(rest);
    if (!date.ok() || !seconds) continue;
    return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) +
           (*seconds + (time.tm_hour * 60 + time.tm_min) * 60 + time.tm_sec) / kSecondsPerDay;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> parse_date(std::string_view field, DateOrder order) {
  const std::string text(trim(field));
  const std::optional<double> plain = date_by_patterns(text, kPlainDates);
  if (plain || order == DateOrder::Unknown) return plain;
  return date_by_patterns(text, order == DateOrder::DayFirst ? kDayFirstDates : kMonthFirstDates);
}

}  // namespace fewread::io
