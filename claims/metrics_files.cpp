#include "claims/metrics_files.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "claims/row_filter.hpp"
#include "core/text.hpp"
#include "io/csv_table.hpp"
#include "io/files.hpp"
#include "io/hdf5_tables.hpp"
#include "io/source.hpp"
#include "io/table_text.hpp"

namespace fewread::claims {
namespace {

std::string metrics_text(const std::string& path, const char* stored_as) {
  if (!path.ends_with(".h5")) return io::read_delimited_text(path, 256 * io::kMebibyte);
  const std::map<std::string, Table> tables = io::read_hdf5_tables(path);
  if (!tables.contains(stored_as))
    refuse("{}: holds no table '{}'. Give the results.h5 of a study, or a CSV file.", path, stored_as);
  return format_table(tables.at(stored_as), "csv");
}

/// An accuracy of 92% is 92 and not 0.92, so such a column is kept as text, which grading reads in percent.
io::CsvFile read_metrics_file(const std::string& path, const char* stored_as) {
  const std::string text = metrics_text(path, stored_as);
  io::CsvFile file = io::parse_csv(text, path);
  std::vector<std::string> accuracies;
  std::ranges::copy_if(file.percent_columns, std::back_inserter(accuracies), is_accuracy);
  return accuracies.empty() ? file : io::parse_csv(text, path, accuracies);
}

std::set<RowKey> values_of(const Table& table, const std::string& column) {
  std::set<RowKey> values;
  for (size_t row = 0; row < table.size(); ++row) values.insert(row_key(table, row, {column}));
  return values;
}

/// The first row that agrees with an earlier one on the keys.
std::optional<size_t> first_repeated_row(const Table& table, const std::vector<std::string>& keys) {
  std::set<RowKey> seen;
  for (size_t row = 0; row < table.size(); ++row) {
    if (!seen.insert(row_key(table, row, keys)).second) return row;
  }
  return std::nullopt;
}

std::vector<std::string> guessed_keys(const Table& summary, const Table& instances) {
  std::vector<std::string> keys;
  std::vector<std::string> partial;  // some rows have no instances, as where loop skips a check's accuracy
  for (const std::string& name : summary.column_names()) {
    if (!instances.has_column(name)) continue;
    const std::set<RowKey> all = values_of(summary, name);
    const std::set<RowKey> tried = values_of(instances, name);
    if (std::ranges::includes(all, tried)) (all == tried ? keys : partial).push_back(name);
  }
  for (const std::string& name : partial) {
    if (first_repeated_row(summary, keys)) keys.push_back(name);
  }
  return keys;
}

std::vector<std::string> joining_columns(const io::CsvFile& summary, const io::CsvFile& instances,
                                         std::vector<std::string> keys) {
  if (keys.empty()) keys = guessed_keys(summary.table, instances.table);
  for (const std::string& key : keys) {
    summary.require_column(key);
    instances.require_column(key);
  }
  if (const auto row = first_repeated_row(summary.table, keys)) {
    refuse("{}: the columns [{}] do not tell this row's instances from an earlier row's. Name some with --keys.",
           summary.where(*row), join(keys, ", "));
  }
  return keys;
}

/// A file's types are guesses. A stray word among numbers, or a column left empty, is missing data and no bad input.
Columns usable_columns(const Table& table, const Criteria& criteria) {
  Columns columns = table.columns();
  std::set<std::string> with_labels;
  for (const auto& clause : criteria.clauses) {
    for (const Clause* leaf : clause->leaves()) {
      for (const Filter* filter : {&leaf->filter, &leaf->partner}) {
        for (const ColumnFilter& entry : *filter) {
          if (std::ranges::any_of(entry.values, [](const ListedValue& value) { return !value.number; }))
            with_labels.insert(entry.column.text);
        }
      }
    }
  }
  const Rows rows = whole_table(table).rows;
  for (Column& column : columns) {
    const bool numbers =
        std::ranges::any_of(rows, [&](size_t row) { return !std::isnan(entry_number(table, row, column.name)); });
    const bool labelled = with_labels.contains(column.name);
    if (labelled && !numbers) column.type = ColumnType::Text;
    if (!labelled && numbers) column.type = ColumnType::Real;
  }
  return columns;
}

}  // namespace

Metrics read_metrics(const MetricsFiles& files, const Criteria& criteria) {
  io::CsvFile summary = read_metrics_file(files.summary, "summary");
  Metrics metrics{.costs = {"reads", "max_reads"}};
  if (!files.instances.empty()) {
    io::CsvFile instances = read_metrics_file(files.instances, "instances");
    if (instances.table.size() > 0) metrics.keys = joining_columns(summary, instances, files.keys);
    metrics.instances = std::move(instances.table);
  }
  metrics.summary = std::move(summary.table);
  check_criteria(criteria, {.summary = usable_columns(metrics.summary, criteria),
                            .instances = usable_columns(metrics.instances, criteria)});
  return metrics;
}

}  // namespace fewread::claims
