#include "health/wear/fleet_rows.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/delimited.hpp"
#include "io/field_number.hpp"
#include "io/table_text.hpp"

namespace fewread::health {
namespace {

constexpr size_t kMostReadings = 4'000'000;
constexpr size_t kMostTitleLines = 16;
constexpr double kLargestReading = 4e18;  ///< nanoseconds since 1970 fit
constexpr std::array kFleetColumns{"unit", "time", "wear"};

struct FleetLayout {
  std::array<size_t, 3> places{0, 1, 2};  ///< of unit, time and wear
  size_t width = 3;
  size_t line = 0;  ///< that set the width
};

/// A row's fields, as kFleetColumns.
struct FleetFields {
  std::array<std::string, 3> text;
  size_t line = 0;
};

bool reads_as_value(const std::string& field) {
  return io::parse_field<double>(field) || parse_fraction(field) || parse_duration(field) ||
         io::parse_date(field, io::DateOrder::DayFirst) || io::parse_date(field, io::DateOrder::MonthFirst);
}

/// How surely a title names kFleetColumns[column]: 3 for that word, 2 for one such as "Time (h)" or "wear_mm", 1 for
/// another usual word, and otherwise 0.
int naming_of(const std::string& title, size_t column) {
  static const std::array<std::vector<std::string>, 3> usual{
      {{"id", "serial", "specimen", "tile", "device", "part"},
       {"t", "date", "timestamp", "age", "seconds", "minutes", "hours", "days", "weeks", "months", "years", "cycles"},
       {"degradation"}}};
  const std::string word = boost::to_lower_copy(title);
  if (word == kFleetColumns.at(column)) return 3;
  if (word.substr(0, word.find_first_of(" _-([/")) == kFleetColumns.at(column)) return 2;
  return std::ranges::count(usual.at(column), trim(word.substr(0, word.find_first_of("([")))) > 0 ? 1 : 0;
}

bool names_fleet_columns(const io::Record& header) {
  return std::ranges::all_of(std::array<size_t, 3>{0, 1, 2}, [&](size_t column) {
    return std::ranges::any_of(header.fields, [&](const std::string& title) { return naming_of(title, column) == 3; });
  });
}

/// A column is where the header names it. Those that it does not name take the other places, in order.
std::array<size_t, 3> fleet_places(const io::Record& header) {
  const size_t none = header.fields.size();
  // pandas and R put an index without a name first.
  const size_t first = header.fields[0].empty() && header.fields.size() > 3 ? 1 : 0;
  std::array places{none, none, none};
  for (int naming = 3; naming >= 0; --naming) {
    for (size_t column = 0; column < places.size(); ++column) {
      for (size_t place = first; place < none && places.at(column) == none; ++place) {
        if (std::ranges::count(places, place) == 0 && naming_of(header.fields[place], column) >= naming)
          places.at(column) = place;
      }
    }
  }
  return places;
}

/// Passes over titles and a header, which is the last line without a value before the rows.
FleetLayout take_layout(io::RecordReader& reader, io::Record& header) {
  io::RecordReader ahead = reader;
  io::Record record;
  for (size_t n = 0, passed = 0; n < kMostTitleLines && ahead.next(record); ++n) {
    size_t values = 0;
    for (size_t place = 1; place < record.fields.size(); ++place)
      values += reads_as_value(record.fields[place]) ? 1 : 0;
    if (values >= (header.line > 0 ? 1 : 2)) break;
    if (values > 0) continue;
    if (record.fields.size() >= 3 || n == passed) {
      reader = ahead;
      passed = n + 1;
    }
    if (record.fields.size() >= 3 && !names_fleet_columns(header)) header = record;
  }
  if (header.line == 0) return {};
  return {fleet_places(header), header.fields.size(), header.line};
}

std::vector<FleetFields> fleet_fields(std::string_view text, char separator, const std::string& name,
                                      std::vector<std::string>& notes) {
  io::RecordReader reader(text, separator, name);
  io::Record header;
  const FleetLayout layout = take_layout(reader, header);
  if (layout.width > 3) {
    notes.push_back(fmt::format("The unit, time and wear are the columns {}, {} and {}.",
                                excerpt(header.fields[layout.places[0]]), excerpt(header.fields[layout.places[1]]),
                                excerpt(header.fields[layout.places[2]])));
  }
  std::vector<FleetFields> rows;
  for (io::Record record; reader.next(record);) {
    if (record.fields == header.fields) continue;  // of files that were joined
    if (record.written < layout.width || record.fields.size() > layout.width) {
      const size_t found = record.written < layout.width ? record.written : record.fields.size();
      if (layout.line > 0) io::refuse_ragged(name, record, found, layout.width, layout.line);
      refuse("{}:{}: has {} field{}. Give three: unit, time and wear.", name, record.line, found,
             found == 1 ? "" : "s");
    }
    if (rows.size() == kMostReadings)
      refuse("{}:{}: the file is over {} readings, the limit. Keep fewer of each unit.", name, record.line,
             kMostReadings);
    record.fields.resize(layout.width);
    rows.push_back({{record.fields[layout.places[0]], record.fields[layout.places[1]], record.fields[layout.places[2]]},
                    record.line});
  }
  if (rows.empty()) refuse("{}: has no readings. Give rows of unit, time and wear.", name);
  return rows;
}

/// 20240131, which as a number would jump at the end of each month.
std::optional<double> compact_date(const std::string& field) {
  if (field.size() != 8 || !io::is_plain_integer(field) || field < "1970" || field > "2100") return std::nullopt;
  return io::parse_date(fmt::format("{}-{}-{}", field.substr(0, 4), field.substr(4, 2), field.substr(6)),
                        io::DateOrder::Unknown);
}

/// The first date that can be read in one order alone settles it for the file.
io::DateOrder order_of_dates(const std::vector<FleetFields>& rows, const std::string& name) {
  const FleetFields* ambiguous = nullptr;
  for (const FleetFields& row : rows) {
    if (io::parse_date(row.text[1], io::DateOrder::Unknown)) continue;
    const auto day_first = io::parse_date(row.text[1], io::DateOrder::DayFirst);
    const auto month_first = io::parse_date(row.text[1], io::DateOrder::MonthFirst);
    if (day_first.has_value() != month_first.has_value())
      return day_first ? io::DateOrder::DayFirst : io::DateOrder::MonthFirst;
    if (day_first != month_first && ambiguous == nullptr) ambiguous = &row;
  }
  if (ambiguous == nullptr) return io::DateOrder::DayFirst;
  refuse("{}:{}: {} may have the day or the month first. Give --date-order dmy or mdy, or write dates like 2024-01-31.",
         name, ambiguous->line, excerpt(ambiguous->text[1]));
}

/// All times are of the first row's kind: numbers, dates or durations.
void read_fleet_times(const std::vector<FleetFields>& fields, const std::string& name, io::DateOrder order,
                      FleetRows& file) {
  const std::string& first = fields[0].text[1];
  const bool compact =
      std::ranges::all_of(fields, [](const FleetFields& row) { return compact_date(row.text[1]).has_value(); });
  const bool durations = std::ranges::any_of(fields, [](const FleetFields& row) {
    return !io::parse_field<double>(row.text[1]) && parse_duration(row.text[1]);
  });
  const bool dates = !durations && !io::parse_field<double>(first);
  if (dates && order == io::DateOrder::Unknown) order = order_of_dates(fields, name);
  if (compact) file.notes.push_back(fmt::format("Times such as {} are read as dates.", first));
  if (compact || durations || dates) file.time_unit = "days";
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::string& text = fields[i].text[1];
    std::optional<double> time = compact ? compact_date(text)
                                 : dates ? io::parse_date(text, order)
                                         : io::parse_field<double>(text);
    if (durations && time != 0) time = time ? NAN : parse_duration(text).value_or(NAN) / kSecondsPerDay;
    if (!(std::abs(time.value_or(NAN)) <= kLargestReading)) {
      refuse(
          "{}:{}: the time {} of unit {} is not {}. Write every time like 250, or like 30d, or like 2024-01-31 14:00.",
          name, fields[i].line, excerpt(text), excerpt(file.rows[i].unit),
          durations ? "a duration like the others"
          : i == 0  ? "a number or a date"
          : dates   ? "a date like the others"
                    : "a number like the others");
    }
    file.rows[i].time = *time;
  }
}

}  // namespace

FleetRows parse_fleet_rows(std::string_view text, const std::string& name, io::DateOrder order) {
  const char separator = io::find_separator(text);
  FleetRows file;
  const std::vector<FleetFields> fields = fleet_fields(text, separator, name, file.notes);
  io::DecimalMarks marks;
  bool percent = false;
  for (const auto& [field, line] : fields) {
    const std::string unit(without_formula_guard(trim(field[0])));
    if (unit.empty()) refuse("{}:{}: the unit has no name. Name it on every row.", name, line);
    const bool share = field[2].ends_with('%');
    const auto wear = field[2].empty() ? std::optional<double>(NAN)
                                       : io::parse_field<double>(field[2].substr(0, field[2].size() - (share ? 1 : 0)));
    if (!wear || std::abs(*wear) > kLargestReading) {
      refuse("{}:{}: the wear {} of unit {} is {}. The columns are unit, time and wear; write it like 0.5.", name, line,
             excerpt(field[2]), excerpt(unit), wear ? "too large" : "not a number");
    }
    marks.note(field[2], line);
    if (io::parse_field<double>(field[1])) marks.note(field[1], line);
    percent = percent || share;
    file.rows.push_back({.unit = unit, .wear = share ? *wear / 100 : *wear, .line = line});
  }
  marks.check(name, separator);
  if (percent) file.notes.emplace_back("Wear in percent is read as a fraction, so write the threshold with % too.");
  read_fleet_times(fields, name, order, file);
  return file;
}

}  // namespace fewread::health
