#include "claims/row_filter.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/lists.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::claims {
namespace {

constexpr const char* kBarColumn = "meets_bar";
constexpr size_t kMostSuggested = 20;

bool holds_text(const Table& table, const std::string& column) {
  if (!table.has_column(column)) throw NoData(fmt::format("there is no column {}", excerpt(column)));
  return table.column(column).type == ColumnType::Text;
}

double text_number(std::string_view text, const std::string& column) {
  if (const auto flag = column == kBarColumn ? parse_boolean(text) : std::nullopt) return *flag ? 1 : 0;
  text = trim(text);
  if (is_accuracy(column) && text.ends_with('%')) text.remove_suffix(1);
  return parse_column_value(text, column).value_or(NAN);
}

bool has_value(const Table& table, size_t row, const std::string& column, const ListedValue& value) {
  if (holds_text(table, column)) return names_entry(value, table.text(row, column), column);
  return value.number && same_number(*value.number, table.number(row, column));
}

/// Nothing where the entry has no value to decide by.
std::optional<bool> matches(const Metrics& metrics, size_t row, const ColumnFilter& entry, BelowBar rule) {
  const Table& table = metrics.summary;
  const std::string& column = entry.column.text;
  if (entry.values.empty() || is_below_bar(metrics, row, column)) {
    const auto number = graded_number(metrics, row, column, rule);
    if (!number) return false;
    if (std::isnan(*number)) return std::nullopt;
    if (entry.values.empty())
      return std::ranges::all_of(entry.comparisons, [&](const Comparison& limit) { return limit.holds(*number); });
    if (std::isinf(*number)) return false;
  }
  if (holds_text(table, column) ? table.text(row, column).empty() : std::isnan(table.number(row, column)))
    return std::nullopt;
  return std::ranges::any_of(entry.values, [&](const auto& value) { return has_value(table, row, column, value); });
}

/// Names a label that no row of the table has, since it may be misspelt.
void require_label(const Table& table, const std::string& column, const ListedValue& value) {
  if (!holds_text(table, column)) return;
  std::set<std::string> labels;
  for (size_t row = 0; row < table.size(); ++row) {
    if (has_value(table, row, column, value)) return;
    if (labels.size() <= kMostSuggested) labels.insert(table.text(row, column));
  }
  if (labels.size() > kMostSuggested) return;
  throw NoData(fmt::format("{}: no row has {} {}. {}", value.where, column, excerpt(value.text),
                           suggest(value.text, {labels.begin(), labels.end()})));
}

/// Throws NoData unless `rows` hold every combination of the values from filter[next] on.
void require_combinations(const Table& table, const Rows& rows, const Filter& filter, size_t next,
                          const std::string& chosen) {
  while (next < filter.size() && filter[next].values.empty()) ++next;
  if (next == filter.size()) {
    if (rows.empty()) throw NoData("no row matches" + chosen);
    return;
  }
  const std::string& column = filter[next].column.text;
  for (const ListedValue& value : filter[next].values) {
    Rows kept;
    std::ranges::copy_if(rows, std::back_inserter(kept),
                         [&](size_t row) { return has_value(table, row, column, value); });
    if (kept.empty()) require_label(table, column, value);
    require_combinations(table, kept, filter, next + 1, fmt::format("{} {}={}", chosen, column, value.text));
  }
}

}  // namespace

Scope whole_table(const Table& table) {
  Scope scope{.rows = Rows(table.size())};
  std::iota(scope.rows.begin(), scope.rows.end(), 0);
  return scope;
}

std::vector<std::string> texts_of(const std::vector<Located>& names) {
  return each<std::string>(names, &Located::text);
}

double entry_number(const Table& table, size_t row, const std::string& column) {
  if (holds_text(table, column)) return text_number(table.text(row, column), column);
  const double number = table.number(row, column);
  return std::isfinite(number) ? number : NAN;
}

RowKey row_key(const Table& table, size_t row, const std::vector<std::string>& columns) {
  RowKey key;
  for (const std::string& column : columns) {
    if (holds_text(table, column) || std::isnan(table.number(row, column))) {
      key.push_back(table.text(row, column));
    } else {
      key.push_back(fmt::format("{:.15g}", table.number(row, column)));
    }
  }
  return key;
}

std::string describe_key(const std::vector<std::string>& columns, const RowKey& key) {
  std::vector<std::string> pieces(columns.size());
  std::ranges::transform(columns, key, pieces.begin(), [](auto& name, auto& entry) { return name + "=" + entry; });
  return join(pieces, " ");
}

bool names_entry(const ListedValue& value, const std::string& entry, const std::string& column) {
  return value.text == entry || (value.number && same_number(*value.number, text_number(entry, column)));
}

bool is_below_bar(const Metrics& metrics, size_t row, const std::string& column) {
  return std::ranges::count(metrics.costs, column) > 0 && metrics.summary.has_column(kBarColumn) &&
         entry_number(metrics.summary, row, kBarColumn) != 1;
}

std::optional<double> graded_number(const Metrics& metrics, size_t row, const std::string& column, BelowBar rule) {
  if (rule == BelowBar::AsIs || !is_below_bar(metrics, row, column)) return entry_number(metrics.summary, row, column);
  // A row that does not say whether it met the bar is neither skipped nor beaten.
  if (rule == BelowBar::NoData || entry_number(metrics.summary, row, kBarColumn) != 0) return NAN;
  return rule == BelowBar::Skip ? std::nullopt : std::optional<double>(INFINITY);
}

Rows select_rows(const Metrics& metrics, const Rows& rows, const Filter& filter, BelowBar rule) {
  Rows selected;
  for (const size_t row : rows) {
    const ColumnFilter* undecided = nullptr;
    const bool possible = std::ranges::all_of(filter, [&](const ColumnFilter& entry) {
      const auto match = matches(metrics, row, entry, rule);
      if (!match) undecided = &entry;
      return match.value_or(true);
    });
    if (!possible) continue;
    if (undecided != nullptr) {
      const std::string& column = undecided->column.text;
      throw NoData(fmt::format("row {} cannot be filtered by {}: it {}", row, column,
                               is_below_bar(metrics, row, column) ? "is below the bar" : "has no value"));
    }
    selected.push_back(row);
  }
  return selected;
}

void require_listed(const Table& table, const Rows& rows, const Filter& filter) {
  require_combinations(table, rows, filter, 0, "");
}

}  // namespace fewread::claims
