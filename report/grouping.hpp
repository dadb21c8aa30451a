#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/table.hpp"
#include "report/chart.hpp"

namespace fewread::report {

/// Rows of a table that agree on one column.
struct RowGroup {
  std::string value;
  std::vector<size_t> rows;
};

std::vector<size_t> all_rows(const Table& table);

/// The groups of `rows`, in order of first appearance.
std::vector<RowGroup> group_rows(const Table& table, const std::vector<size_t>& rows, std::string_view column);

/// A mark for each value of a numeric column, at the value and with `label` of it.
std::vector<Tick> marks_of(const Table& table, std::string_view column, std::string (*label)(double));

/// A label for marks_of: the number as it is.
std::string plain_number(double value);

}  // namespace fewread::report
