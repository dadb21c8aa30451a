#include "core/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace fewread {

Table::Table(Columns columns) : columns_(std::move(columns)), values_(columns_.size()) {}

Table Table::of_text(const std::vector<std::string>& headings) {
  return Table(each<Column>(headings, [](const std::string& heading) { return Column{heading, ColumnType::Text}; }));
}

void Table::add_row(const std::vector<Entry>& entries) {
  const auto fits = [](const Entry& entry, const Column& column) {
    return std::holds_alternative<std::string>(entry.value) == (column.type == ColumnType::Text);
  };
  if (!std::ranges::equal(entries, columns_, fits)) throw std::logic_error("a row does not fit its table's columns");
  for (size_t c = 0; c < entries.size(); ++c) {
    if (const auto* word = std::get_if<std::string>(&entries[c].value)) {
      const auto [found, fresh] = word_indices_.try_emplace(*word, words_.size());
      if (fresh) words_.push_back(*word);
      values_[c].push_back(static_cast<double>(found->second));
    } else {
      values_[c].push_back(std::get<double>(entries[c].value));
    }
  }
}

std::vector<Entry> Table::row(size_t row) const {
  std::vector<Entry> entries;
  entries.reserve(columns_.size());
  for (size_t c = 0; c < columns_.size(); ++c) {
    const double value = values_[c].at(row);
    entries.push_back(columns_[c].type == ColumnType::Text ? Entry(words_[static_cast<size_t>(value)]) : Entry(value));
  }
  return entries;
}

std::vector<std::string> Table::column_names() const { return each<std::string>(columns_, &Column::name); }

bool Table::has_column(std::string_view name) const {
  return std::ranges::find(columns_, name, &Column::name) != columns_.end();
}

size_t Table::index_of(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  if (found == columns_.end()) throw std::logic_error(fmt::format("the table has no column {}", name));
  return found - columns_.begin();
}

std::span<const double> Table::numbers(std::string_view column) const {
  const size_t c = index_of(column);
  if (columns_[c].type == ColumnType::Text) throw std::logic_error(fmt::format("column {} holds text", column));
  return values_[c];
}

std::string Table::text(size_t row, std::string_view column) const {
  const size_t c = index_of(column);
  const double value = values_[c].at(row);
  if (std::isnan(value)) return "";
  switch (columns_[c].type) {
    case ColumnType::Text:
      return words_[static_cast<size_t>(value)];
    case ColumnType::Boolean:
      return value != 0 ? "true" : "false";
    case ColumnType::Integer:
      return fmt::format("{:.0f}", value);
    case ColumnType::Real:
      break;
  }
  return fmt::format("{}", value);
}

std::string Table::shown(size_t row, std::string_view column) const {
  const size_t c = index_of(column);
  const double value = values_[c].at(row);
  if (std::isnan(value)) return "-";
  if (columns_[c].type != ColumnType::Real) return text(row, column);
  if (columns_[c].decimals >= 0) return fmt::format("{:.{}f}", value, columns_[c].decimals);
  return std::abs(value) >= 1e4 && std::abs(value) < 1e9 ? fmt::format("{:.0f}", value) : fmt::format("{:.4g}", value);
}

Table Table::select(const std::vector<std::string>& names) const {
  Table result;
  result.words_ = words_;
  result.word_indices_ = word_indices_;
  for (const std::string& name : names) {
    result.columns_.push_back(column(name));
    result.values_.push_back(values_[index_of(name)]);
  }
  return result;
}

}  // namespace fewread
