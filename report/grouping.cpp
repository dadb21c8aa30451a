#include "report/grouping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace fewread::report {

std::vector<size_t> all_rows(const Table& table) {
  std::vector<size_t> rows(table.size());
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

std::vector<RowGroup> group_rows(const Table& table, const std::vector<size_t>& rows, std::string_view column) {
  std::vector<RowGroup> groups;
  for (const size_t row : rows) {
    const std::string value = table.text(row, column);
    const auto found = std::ranges::find(groups, value, &RowGroup::value);
    (found == groups.end() ? groups.emplace_back(RowGroup{value}) : *found).rows.push_back(row);
  }
  return groups;
}

std::vector<Tick> marks_of(const Table& table, std::string_view column, std::string (*label)(double)) {
  std::vector<Tick> marks;
  for (const RowGroup& group : group_rows(table, all_rows(table), column)) {
    const double value = table.number(group.rows[0], column);
    marks.push_back({value, label(value)});
  }
  return marks;
}

std::string plain_number(double value) { return fmt::format("{:g}", value); }

}  // namespace fewread::report
