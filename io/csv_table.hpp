// Text files of named columns, such as another simulator's metrics or a list of faults.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/table.hpp"

namespace fewread::io {

/// A table with what a message about it needs.
struct CsvFile {
  Table table;
  std::string name;
  std::vector<size_t> lines;              ///< of each row, from 1
  std::set<std::string> percent_columns;  ///< those in which a number was written with %

  /// "FILE:LINE".
  std::string where(size_t row) const;
  /// Refuses a file that lacks the column, listing those that it has.
  void require_column(std::string_view column) const;
  /// NaN for no value. Refuses a missing column, and an entry that is text.
  double number(size_t row, std::string_view column) const;
};

/// A column is of numbers or of true and false if every entry with a value is, and otherwise text. Empty, NaN and NA
/// are no value, and 2% is 0.02. `text_columns` stay text even where they look like numbers, as 007 does.
CsvFile read_csv_file(const std::filesystem::path& path, const std::vector<std::string>& text_columns = {});

/// The same from the text of file `name`.
CsvFile parse_csv(std::string_view text, const std::string& name, const std::vector<std::string>& text_columns = {});

/// The table of read_csv_file.
Table read_csv_table(const std::filesystem::path& path);

}  // namespace fewread::io
