#include "claims/views/clause_view.hpp"

#include <algorithm>
#include <array>

#include "claims/row_filter.hpp"
#include "core/text.hpp"

namespace fewread::claims {
namespace {

std::string describe_filter(const Filter& filter) {
  std::vector<std::string> conditions;
  for (const ColumnFilter& entry : filter) {
    std::vector<std::string> values;
    for (const ListedValue& value : entry.values) values.push_back(value.text);
    if (!values.empty()) conditions.push_back(entry.column.text + "=" + join(values, "|"));
    for (const Comparison& comparison : entry.comparisons)
      conditions.push_back(entry.column.text + " " + comparison.text());
  }
  return conditions.empty() ? "" : " (" + join(conditions, ", ") + ")";
}

std::string describe_leaf(const Clause& test) {
  constexpr std::array kAggregates{"mean", "median", "min", "max", "sum", "count"};
  std::string text = test.metric.text + describe_filter(test.filter);
  if (test.pairing != Pairing::None)
    text += (test.pairing == Pairing::Ratio ? " / " : " \u2212 ") + test.metric.text + describe_filter(test.partner);
  if (test.at_least) return "rows that meet the test: " + text;
  return test.aggregate ? fmt::format("{} of {}", kAggregates.at(static_cast<size_t>(*test.aggregate)), text) : text;
}

/// Selects the row that `detail` names, as grading does for a min or a max.
std::optional<Filter> deciding_row(const std::string& detail, const Metrics& metrics) {
  for (size_t row = 0; row < metrics.summary.size(); ++row) {
    const RowKey key = row_key(metrics.summary, row, metrics.keys);
    if (!detail.substr(0, detail.find(". Note: ")).ends_with("at " + describe_key(metrics.keys, key))) continue;
    Filter filter;
    for (size_t k = 0; k < key.size(); ++k) {
      const std::string& column = metrics.keys[k];
      filter.push_back({.column = {column}, .values = {{{key[k]}, parse_column_value(key[k], column)}}});
    }
    return filter;
  }
  return std::nullopt;
}

/// The clause as a report without a test, narrowed to the rows that its value comes from.
std::optional<Clause> interval_probe(Clause clause, const ClauseGrade& recorded, const Metrics& metrics) {
  if (!clause.parts.empty() || !clause.groups.empty() || clause.at_least || clause.aggregate == Aggregate::Median ||
      clause.aggregate == Aggregate::Count)
    return std::nullopt;
  if (clause.aggregate == Aggregate::Min || clause.aggregate == Aggregate::Max) {
    const auto filter = deciding_row(recorded.detail, metrics);
    if (!filter) return std::nullopt;
    clause.filter = *filter;
    clause.aggregate.reset();
  }
  if (clause.cluster.text.empty()) clause.cluster.text = "cluster";
  clause.role = Role::Report;
  clause.comparison.reset();
  clause.equivalence = false;
  return clause;
}

}  // namespace

std::vector<std::string> describe_measure(const Clause& clause) {
  std::vector<std::string> lines;
  for (const Clause* leaf : clause.leaves()) lines.push_back(describe_leaf(*leaf));
  return lines;
}

std::vector<ClauseInterval> clause_intervals(const Criteria& criteria, const Grade& recorded, const Metrics& metrics) {
  std::vector<ClauseInterval> intervals(recorded.clauses.size());
  Criteria probes;
  std::vector<double*> ends;
  for (size_t c = 0; c < std::min(criteria.clauses.size(), intervals.size()); ++c) {
    auto probe = interval_probe(*criteria.clauses[c], recorded.clauses[c], metrics);
    if (!probe) continue;
    // Some columns have no trials of their own, and come with their bounds in the summary.
    const std::string metric = probe->metric.text;
    const bool tabulated = !metrics.instances.has_column(metric);
    if (tabulated && (probe->aggregate || probe->pairing != Pairing::None ||
                      !metrics.summary.has_column(metric + "_low") || !metrics.summary.has_column(metric + "_high")))
      continue;
    intervals[c].confidence = probe->confidence;
    for (const Bound bound : {Bound::Lower, Bound::Upper}) {
      if (tabulated) {
        probe->metric.text = metric + (bound == Bound::Lower ? "_low" : "_high");
      } else {
        probe->bound = bound;
      }
      probes.clauses.push_back(std::make_shared<const Clause>(*probe));
      ends.push_back(bound == Bound::Lower ? &intervals[c].low : &intervals[c].high);
    }
  }
  const Grade bounds = grade(probes, metrics);
  for (size_t p = 0; p < ends.size(); ++p) *ends[p] = bounds.clauses[p].value;
  return intervals;
}

}  // namespace fewread::claims
