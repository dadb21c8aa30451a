#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>
#include "core/lists.hpp"

namespace fewread {

enum class ColumnType : std::uint8_t { Text, Integer, Real, Boolean };

struct Column {
  std::string name;
  ColumnType type = ColumnType::Real;
  std::string help;
  int decimals = -1;  ///< of a real shown to a reader; negative: four significant digits. Files hold every digit.
};

using Columns = std::vector<Column>;

/// One entry of a row that is being added: text, or any number. NaN means "no value".
struct Entry {
  Entry(std::string text) : value(std::move(text)) {}
  Entry(const char* text) : value(text) {}
  template <typename T>
    requires std::is_arithmetic_v<T>
  Entry(T number) : value(static_cast<double>(number)) {}

  std::variant<double, std::string> value;
};

/// What every study returns, and what printing, files, figures and grading all take.
class Table {
 public:
  Table() = default;
  explicit Table(Columns columns);

  /// One whose columns all hold text.
  static Table of_text(const std::vector<std::string>& headings);

  /// One entry for each column, in order.
  void add_row(const std::vector<Entry>& entries);
  /// A row's entries, as add_row takes them.
  std::vector<Entry> row(size_t row) const;

  const Columns& columns() const { return columns_; }
  std::vector<std::string> column_names() const;
  bool has_column(std::string_view name) const;
  const Column& column(std::string_view name) const { return columns_[index_of(name)]; }
  size_t size() const { return values_.empty() ? 0 : values_[0].size(); }

  /// A column that is not text; booleans are 0 and 1.
  std::span<const double> numbers(std::string_view column) const;
  double number(size_t row, std::string_view column) const { return numbers(column)[row]; }
  /// Any entry as text that reads back to the same value; empty for NaN.
  std::string text(size_t row, std::string_view column) const;
  /// Any entry rounded for a reader; "-" for NaN.
  std::string shown(size_t row, std::string_view column) const;

  /// The named columns, in that order.
  Table select(const std::vector<std::string>& names) const;

 private:
  size_t index_of(std::string_view name) const;

  Columns columns_;
  std::vector<std::vector<double>> values_;  ///< by column; a text entry is its index in words_
  std::vector<std::string> words_;
  std::map<std::string, size_t> word_indices_;
};

}  // namespace fewread
