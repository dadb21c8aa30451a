// Finds, before a study runs, the clauses that its tables could not answer.
#include <algorithm>
#include <set>

#include "claims/clause.hpp"
#include "claims/criteria.hpp"
#include "claims/row_filter.hpp"

namespace fewread::claims {
namespace {

const Column& find_column(const Columns& columns, const Located& name, std::string_view table) {
  const auto found = std::ranges::find(columns, name.text, &Column::name);
  if (found == columns.end())
    refuse("{}: the {} have no column {}. {}", name.where, table, excerpt(name.text),
           suggest(name.text, Table(columns).column_names()));
  return *found;
}

void require_numbers(const Column& column, const Located& name) {
  if (column.type == ColumnType::Text)
    refuse("{}: the column {} holds text. Choose a column of numbers.", name.where, excerpt(name.text));
}

void check_filter(const Filter& filter, const studies::StudyLayout& layout) {
  for (const ColumnFilter& entry : filter) {
    const Column& column = find_column(layout.summary, entry.column, "results");
    if (!entry.comparisons.empty()) require_numbers(column, entry.column);
    const auto labels = layout.labels.find(column.name);
    for (const ListedValue& value : entry.values) {
      if (column.type != ColumnType::Text && !value.number)
        refuse("{}: {} is not a value of {}. Give {}.", value.where, excerpt(value.text), excerpt(column.name),
               column.type == ColumnType::Boolean ? "true or false" : "a number, or a list like [1, 4]");
      const auto is_listed = [&](const std::string& label) { return names_entry(value, label, column.name); };
      if (labels != layout.labels.end() && std::ranges::none_of(labels->second, is_listed))
        refuse("{}: the study has no {} {}. {}", value.where, column.name, excerpt(value.text),
               suggest(value.text, labels->second));
    }
  }
}

/// A column on which the rows of `filter` are sure to differ, even with the `fixed` columns held equal.
std::optional<std::string> varying_column(const Filter& filter, const std::set<std::string>& fixed,
                                          const studies::StudyLayout& layout) {
  std::set<std::string> narrowed = fixed;
  for (const ColumnFilter& entry : filter) {
    if (entry.values.size() > 1 && !fixed.contains(entry.column.text)) return entry.column.text;
    narrowed.insert(entry.column.text);
  }
  const auto is_key = [&](const std::string& name) { return std::ranges::count(layout.keys, name) > 0; };
  if (!std::ranges::all_of(narrowed, is_key)) return std::nullopt;  // another column may single out a row
  for (const auto& [name, labels] : layout.labels) {
    if (labels.size() > 1 && is_key(name) && !narrowed.contains(name)) return name;
  }
  return std::nullopt;
}

void check_test(const Clause& test, const studies::StudyLayout& layout, std::set<std::string> grouped) {
  for (const Located& name : test.groups) grouped.insert(find_column(layout.summary, name, "results").name);
  for (const Clause& part : test.parts) check_test(part, layout, grouped);
  if (!test.parts.empty()) return;

  require_numbers(find_column(layout.summary, test.metric, "results"), test.metric);
  check_filter(test.filter, layout);
  check_filter(test.partner, layout);
  std::set<std::string> matched;
  for (const Located& name : test.match_on) matched.insert(find_column(layout.summary, name, "results").name);

  if (const auto name = varying_column(test.filter, grouped, layout); name && !test.aggregate && !test.at_least)
    refuse("{}: several rows match, which differ in {}. Add 'aggregate' or 'at_least', or narrow 'where'.", test.where,
           excerpt(*name));
  if (const auto name = varying_column(test.partner, matched, layout); name && test.pairing != Pairing::None)
    refuse("{}: a row has several partners, which differ in {}. Add that column to 'match_on'.", test.where,
           excerpt(*name));
  if (!test.uses_interval()) return;
  if (layout.instances.empty())
    refuse(
        "{}: an interval needs a row for each trial, and there are none. Give them to 'grade' with --instances, or "
        "give it a study's results.h5.",
        test.where);
  require_numbers(find_column(layout.instances, test.metric, "instances"), test.metric);
  find_column(layout.instances, test.cluster, "instances");
}

}  // namespace

void check_criteria(const Criteria& criteria, const studies::StudyLayout& layout) {
  for (const auto& clause : criteria.clauses) check_test(*clause, layout, {});
}

}  // namespace fewread::claims
