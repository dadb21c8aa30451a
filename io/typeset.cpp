#include "io/typeset.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/text.hpp"

namespace fewread::io {
namespace {

/// A number, with a percent sign or a short unit at most.
bool is_quantity(std::string_view text) {
  const size_t length = number_length(text);
  const std::string_view unit = text.substr(length);
  return length > 0 && (unit.empty() || unit == "%" || (unit.starts_with(' ') && unit.size() <= 3));
}

/// Where the bracket of "12 (0.93)" or "0.75 [0.70, 0.80]" opens.
size_t aside_start(std::string_view text) {
  const size_t open = text.find_first_of("([");
  const bool found =
      open != std::string_view::npos && open > 0 && text[open - 1] == ' ' &&
      (text.ends_with(')') || text.ends_with(']')) &&
      (is_quantity(text.substr(0, open - 1)) || is_quantity(text.substr(open + 1, text.size() - open - 2)));
  return found ? open : std::string_view::npos;
}

bool holds_numbers(const std::vector<SetCell*>& cells) {
  const auto number = [](const SetCell* cell) {
    return is_quantity(cell->text) || aside_start(cell->text) != std::string::npos;
  };
  return std::ranges::any_of(cells, number) && std::ranges::all_of(cells, [&](const SetCell* cell) {
           return cell->text.empty() || cell->text == "-" || number(cell);
         });
}

/// The length of the point and the decimals; nothing for what is no plain decimal number.
std::optional<size_t> fraction_length(std::string_view text) {
  const std::string_view number = text.substr(0, number_length(text));
  if (number.empty() || number.find('e') != std::string_view::npos) return std::nullopt;
  return number.size() - std::min(number.find('.'), number.size());
}

void align_numbers(SetColumn& column, const std::vector<SetCell*>& cells) {
  size_t longest = 0;
  for (SetCell* cell : cells) {
    if (const size_t open = aside_start(cell->text); open != std::string::npos) {
      cell->aside = cell->text.substr(open);
      cell->text.resize(open - 1);
      column.has_asides = true;
    }
    longest = std::max(longest, fraction_length(cell->text).value_or(0));
  }
  const std::string fraction = "." + std::string(longest, '0');
  for (SetCell* cell : cells) {
    if (const auto own = fraction_length(cell->text)) cell->padding = fraction.substr(*own, longest - *own);
  }
}

SetPart part_of(const Table& table, const Columns& columns, bool titled) {
  SetPart part{.title = titled ? table.columns().front().name : ""};
  for (size_t row = 0; row < table.size(); ++row) {
    std::vector<SetCell>& cells = part.rows.emplace_back();
    for (const Column& column : columns) {
      const std::string& name = cells.empty() ? table.columns().front().name : column.name;
      const std::string shown = table.has_column(name) ? table.shown(row, name) : "";
      cells.push_back({.text = std::string(trim(shown)), .indented = cells.empty() && shown.starts_with(' ')});
    }
  }
  return part;
}

}  // namespace

size_t number_length(std::string_view text) {
  double value = NAN;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc{} && std::isfinite(value) ? end - text.data() : 0;
}

SetTable typeset(const std::vector<Table>& parts) {
  const Columns& columns = parts.at(0).columns();
  const bool titled = parts.size() > 1;
  SetTable set;
  for (const Table& table : parts) set.parts.push_back(part_of(table, columns, titled));
  for (size_t c = 0; c < columns.size(); ++c) {
    std::vector<SetCell*> cells;
    for (SetPart& part : set.parts) {
      for (std::vector<SetCell>& row : part.rows) cells.push_back(&row[c]);
    }
    const ColumnType type = columns[c].type;
    set.columns.push_back(
        {.heading = titled && c == 0 ? "" : boost::replace_all_copy(columns[c].name, "_", " "),
         .help = columns[c].help,
         .numeric = type == ColumnType::Integer || type == ColumnType::Real || (c > 0 && holds_numbers(cells))});
    if (set.columns.back().numeric) align_numbers(set.columns.back(), cells);
  }
  return set;
}

}  // namespace fewread::io
