// Picks the rows that a test is about, and notices those that are missing.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "claims/clause.hpp"
#include "claims/grading.hpp"

namespace fewread::claims {

/// A test cannot be decided. The message says why.
class NoData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Rows = std::vector<size_t>;
using RowKey = std::vector<std::string>;

/// The rows of one group, and the columns that are equal in them.
struct Scope {
  Rows rows;
  std::vector<std::string> columns;
};

Scope whole_table(const Table& table);
std::vector<std::string> texts_of(const std::vector<Located>& names);

/// NaN for an entry that is no finite number.
double entry_number(const Table& table, size_t row, const std::string& column);
/// A row's entries in one spelling, so that two tables can be joined on them.
RowKey row_key(const Table& table, size_t row, const std::vector<std::string>& columns);
/// "noise=0.02 faults=4".
std::string describe_key(const std::vector<std::string>& columns, const RowKey& key);
bool names_entry(const ListedValue& value, const std::string& entry, const std::string& column);

/// Whether the entry is a cost on a row that is not known to meet the bar.
bool is_below_bar(const Metrics& metrics, size_t row, const std::string& column);
/// An entry of the summary once `rule` is applied; nothing where the row is to be skipped.
std::optional<double> graded_number(const Metrics& metrics, size_t row, const std::string& column, BelowBar rule);

/// Throws NoData where a row may or may not match, for lack of a value.
Rows select_rows(const Metrics& metrics, const Rows& rows, const Filter& filter, BelowBar rule);

/// Throws NoData unless there are rows, and one for each combination of the values that `filter` lists.
void require_listed(const Table& table, const Rows& rows, const Filter& filter);

}  // namespace fewread::claims
