#include "io/csv_table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/delimited.hpp"
#include "io/field_number.hpp"
#include "io/files.hpp"
#include "io/source.hpp"
#include "io/table_text.hpp"

namespace fewread::io {
namespace {

constexpr size_t kLargestTableBytes = 256 * kMebibyte;
constexpr size_t kMostRows = 4'000'000;
constexpr size_t kMostColumns = 4096;
constexpr size_t kMostEntries = 32'000'000;
constexpr size_t kRowsSampled = 64;
constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();

std::optional<double> number_in(std::string_view field) {
  field = trim(field);
  if (field.empty()) return kNoValue;
  if (!field.ends_with('%')) return parse_field<double>(field);
  const auto percent = parse_field<double>(field.substr(0, field.size() - 1));
  return percent ? parse_fraction(fmt::format("{}%", *percent)) : std::nullopt;
}

/// Only true and false: "on" and "no" are as likely to be names.
std::optional<bool> boolean_in(std::string_view field) {
  return trim(field).size() >= 4 ? parse_boolean(field) : std::nullopt;
}

bool has_value(const std::string& field) { return !std::isnan(number_in(field).value_or(0)); }

bool holds_number(const std::string& field) { return !std::isnan(number_in(field).value_or(kNoValue)); }

std::string_view field_of(const Record& record, size_t column) {
  return column < record.fields.size() ? std::string_view(record.fields[column]) : std::string_view();
}

std::vector<Record> read_records(std::string_view text, char separator, const std::string& name) {
  std::vector<Record> records;
  RecordReader reader(text, separator, name);
  size_t entries = 0;
  for (Record record; reader.next(record);) {
    entries += record.written;
    if (records.size() > kMostRows || record.fields.size() > kMostColumns || entries > kMostEntries) {
      refuse("{}:{}: the table is over {} rows, {} columns or {} entries, the limit. Keep only what you need.", name,
             record.line, kMostRows, kMostColumns, kMostEntries);
    }
    records.push_back(record);
  }
  if (records.empty()) refuse("{}: is empty. Give a line of column names and then the rows.", name);
  return records;
}

/// Takes the header and the titles above it off `records`. A title has fewer fields than most rows.
Record take_header(std::vector<Record>& records, char separator, const std::string& name) {
  const std::span start(records.data(), std::min(records.size(), kRowsSampled));
  std::map<size_t, int> votes;
  for (const Record& record : start) ++votes[record.fields.size()];
  const auto by_votes = [](const auto& vote) { return std::pair{vote.second, vote.first}; };
  const size_t usual = std::ranges::max_element(votes, {}, by_votes)->first;
  const auto fits = [&](const Record& record) {
    return record.fields.size() >= std::max<size_t>(usual, record.written > 1 ? 2 : 1);
  };
  auto found = std::ranges::find_if(records, fits);
  if (found == records.end()) found = records.begin();
  // A row with numbers is data, so the header is a shorter line above it or, as NumPy writes it, a comment.
  if (std::ranges::any_of(found->fields, holds_number) && found != records.begin()) --found;
  Record header = *found;
  if (std::ranges::any_of(header.fields, holds_number)) {
    Record commented;
    if (RecordReader(header.comment, separator, name).next(commented) && commented.fields.size() == header.written) {
      commented.line = header.line - 1;
      records.erase(records.begin(), found);
      return commented;
    }
  }
  if (std::ranges::all_of(header.fields, holds_number)) {
    refuse("{}:{}: has no column names. Add a line of them above the rows.", name, header.line);
  }
  records.erase(records.begin(), found + 1);
  return header;
}

ColumnType type_of(const std::vector<Record>& rows, size_t column) {
  bool numbers = true;
  bool integers = true;
  bool booleans = true;
  bool empty = true;
  for (const Record& row : rows) {
    if (column >= row.fields.size() || !has_value(row.fields[column])) continue;
    const std::string& field = row.fields[column];
    empty = false;
    numbers = numbers && holds_number(field);
    integers = integers && is_plain_integer(field);
    booleans = booleans && boolean_in(field).has_value();
    if (!numbers && !booleans) return ColumnType::Text;
  }
  if (empty) return ColumnType::Real;
  if (booleans) return ColumnType::Boolean;
  return integers ? ColumnType::Integer : ColumnType::Real;
}

/// The places of the named columns. One without a name must be empty, or be the index that pandas and R put first.
std::vector<size_t> named_places(const Record& header, const std::vector<Record>& rows, const std::string& name) {
  std::vector<size_t> places;
  std::set<std::string_view> seen;
  for (size_t c = 0; c < header.fields.size(); ++c) {
    const std::string& title = header.fields[c];
    if (!title.empty()) {
      if (!seen.insert(without_formula_guard(title)).second)
        refuse("{}:{}: two columns are named {}. Rename one.", name, header.line, excerpt(title));
      places.push_back(c);
    } else if (c > 0 && std::ranges::any_of(rows, [&](const Record& row) { return !field_of(row, c).empty(); })) {
      refuse("{}:{}: column {} (from 0) has values but no name. Name it.", name, header.line, c);
    }
  }
  return places;
}

Entry entry_of(std::string_view field, ColumnType type) {
  if (type == ColumnType::Text) return std::string(without_formula_guard(field));
  if (const auto flag = type == ColumnType::Boolean ? boolean_in(field) : std::nullopt) return *flag;
  return number_in(field).value_or(kNoValue);
}

}  // namespace

std::string CsvFile::where(size_t row) const { return fmt::format("{}:{}", name, lines.at(row)); }

void CsvFile::require_column(std::string_view column) const {
  if (table.has_column(column)) return;
  std::vector<std::string> names = table.column_names();
  std::ranges::transform(names, names.begin(), excerpt);
  refuse("{}: has no column {}. Add it, or rename one of {}.", name, excerpt(column), join(names, ", "));
}

double CsvFile::number(size_t row, std::string_view column) const {
  require_column(column);
  if (table.column(column).type != ColumnType::Text) return table.number(row, column);
  const std::string text = table.text(row, column);
  const auto value = text.find(',') == std::string::npos ? number_in(text) : std::nullopt;
  if (!value) refuse("{}: {} is {}, not a number. Write it like 0.5 or 1e-3.", where(row), column, excerpt(text));
  return *value;
}

CsvFile parse_csv(std::string_view text, const std::string& name, const std::vector<std::string>& text_columns) {
  const char separator = find_separator(text);
  std::vector<Record> rows = read_records(text, separator, name);
  const Record header = take_header(rows, separator, name);
  const size_t width = header.fields.size();
  for (const Record& row : rows) {
    if (row.written < width) refuse_ragged(name, row, row.written, width, header.line);
    if (row.fields.size() > width) refuse_ragged(name, row, row.fields.size(), width, header.line);
  }

  const std::vector<size_t> places = named_places(header, rows, name);
  Columns columns;
  for (const size_t place : places) {
    const std::string title(without_formula_guard(header.fields[place]));
    const bool stays_text = std::ranges::find(text_columns, title) != text_columns.end();
    columns.push_back({.name = title, .type = stays_text ? ColumnType::Text : type_of(rows, place)});
  }

  CsvFile file{.table = Table(columns), .name = name};
  DecimalMarks marks;
  std::vector<Entry> entries;
  for (const Record& row : rows) {
    entries.clear();
    for (size_t c = 0; c < columns.size(); ++c) {
      const std::string_view field = field_of(row, places[c]);
      entries.push_back(entry_of(field, columns[c].type));
      if (columns[c].type == ColumnType::Real) marks.note(field, row.line);
      if (trim(field).ends_with('%') && number_in(field)) file.percent_columns.insert(columns[c].name);
    }
    file.table.add_row(entries);
    file.lines.push_back(row.line);
  }
  marks.check(name, separator);
  return file;
}

CsvFile read_csv_file(const std::filesystem::path& path, const std::vector<std::string>& text_columns) {
  return parse_csv(read_delimited_text(path, kLargestTableBytes), path.string(), text_columns);
}

Table read_csv_table(const std::filesystem::path& path) { return read_csv_file(path).table; }

}  // namespace fewread::io
