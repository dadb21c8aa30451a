#include "claims/metric_test.hpp"
#include "core/lists.hpp"

#include <algorithm>

namespace fewread::claims {
namespace {

/// The number of an interval that the test compares.
double tested_end(const Clause& test, const Estimate& estimate) {
  if (test.bound) return test.bound == Bound::Lower ? estimate.low : estimate.high;
  const double centre = test.pairing == Pairing::Ratio ? 1 : 0;
  return std::max(estimate.high - centre, centre - estimate.low);
}

}  // namespace

std::string MetricTests::name_of(const Clause& test, size_t row) const {
  const std::vector<std::string> columns = metrics_.keys.empty() ? texts_of(test.match_on) : metrics_.keys;
  std::string key = describe_key(columns, row_key(metrics_.summary, row, columns));
  if (!metrics_.keys.empty()) return key;
  return key.empty() ? fmt::format("row {}", row) : fmt::format("row {} ({})", row, key);
}

const Rows& MetricTests::partners_of(const Clause& test, size_t row) {
  const Table& table = metrics_.summary;
  const std::vector<std::string> columns = texts_of(test.match_on);
  if (!partners_.contains(&test)) {
    const Rows rows = select_rows(metrics_, whole_table(table).rows, test.partner, test.below_bar);
    require_listed(table, rows, test.partner);
    for (const size_t other : rows) partners_[&test][row_key(table, other, columns)].push_back(other);
  }
  static const Rows none;
  const RowKey key = row_key(table, row, columns);
  return std::ranges::count(key, "") > 0 ? none : partners_[&test][key];
}

std::optional<Term> MetricTests::term_of(const Clause& test, size_t row) {
  const std::string& metric = test.metric.text;
  Term term{.row = row};
  const auto number_of = [&](size_t side) {
    const auto number = graded_number(metrics_, side, metric, test.below_bar);
    if (number && std::isinf(*number)) term.exact = true;
    if (number && std::isnan(*number)) {
      const bool below = test.below_bar != BelowBar::AsIs && is_below_bar(metrics_, side, metric);
      term.missing = name_of(test, side) + (below ? " is below the bar" : " has no number for " + metric);
    }
    return number;
  };
  const auto own = number_of(row);
  if (!own) return std::nullopt;
  term.value = *own;
  if (test.pairing == Pairing::None) return term;

  const Rows& partners = partners_of(test, row);
  if (partners.empty()) throw NoData(name_of(test, row) + " has no partner");
  if (partners.size() > 1)
    throw NoData(fmt::format("{} has {} partners; add columns to match_on", name_of(test, row), partners.size()));
  term.partner = partners.front();
  const auto other = number_of(partners.front());
  if (!other) return std::nullopt;
  term.value = combine(test.pairing, *own, *other);
  if (std::isnan(term.value) && term.missing.empty())
    term.missing = name_of(test, row) + (*other == 0 ? " has a partner of 0" : " and its partner are below the bar");
  return term;
}

Estimate MetricTests::interval(const Clause& test, std::span<const Term> terms) {
  if (!intervals_) intervals_.emplace(metrics_);
  return intervals_->sum(test, terms);
}

/// The value of one term, or the sum or mean of several.
TestOutcome MetricTests::measure(const Clause& test, std::span<const Term> terms) {
  double sum = 0;
  for (const Term& term : terms) {
    if (std::isnan(term.value)) throw NoData(term.missing);
    sum += term.value;
  }
  const double count = test.aggregate == Aggregate::Mean ? static_cast<double>(terms.size()) : 1;
  if (!test.uses_interval()) return {.value = sum / count};
  const Estimate total = interval(test, terms);
  const Estimate estimate{total.value / count, total.low / count, total.high / count};
  return {.value = tested_end(test, estimate),
          .detail = fmt::format("{:.4g} [{:.4g}, {:.4g}]", estimate.value, estimate.low, estimate.high)};
}

TestOutcome MetricTests::aggregate(const Clause& test, const std::vector<Term>& terms) {
  const Aggregate kind = test.aggregate.value_or(Aggregate::Sum);
  if (kind == Aggregate::Mean || kind == Aggregate::Sum) return measure(test, terms);

  auto values = each<double>(terms, [&](const Term& term) { return measure(test, {&term, 1}).value; });
  if (kind == Aggregate::Count) return {.value = static_cast<double>(values.size())};
  if (kind == Aggregate::Median) return {.value = median(values)};
  const auto extreme = kind == Aggregate::Min ? std::ranges::min_element(values) : std::ranges::max_element(values);
  const Term& term = terms[extreme - values.begin()];
  TestOutcome finding = measure(test, {&term, 1});
  finding.detail += (finding.detail.empty() ? "at " : " at ") + name_of(test, term.row);
  return finding;
}

/// A row without a number counts against a pass and against clearing a kill.
TestOutcome MetricTests::count_met(const Clause& test, const std::vector<Term>& terms) {
  std::int64_t met = 0;
  std::int64_t unknown = 0;
  std::string reason;
  for (const Term& term : terms) {
    try {
      met += test.comparison->holds(measure(test, {&term, 1}).value) ? 1 : 0;
    } catch (const NoData& missing) {
      ++unknown;
      reason = missing.what();
    }
  }
  std::string detail = fmt::format("{} of {} rows", met, terms.size());
  if (unknown > 0) detail += fmt::format(", {} without data: {}", unknown, reason);
  const std::int64_t spare = met - test.at_least->of(terms.size());
  if (spare < 0 && (spare + unknown >= 0 || unknown == std::ssize(terms))) throw NoData(detail);
  return {spare >= 0 ? Logic::True : Logic::False, static_cast<double>(met), static_cast<double>(spare), detail};
}

TestOutcome MetricTests::decide(const Clause& test, const Scope& scope) {
  const Rows rows = select_rows(metrics_, scope.rows, test.filter, test.below_bar);
  Filter listed = test.filter;
  std::erase_if(listed, [&](const auto& entry) { return std::ranges::count(scope.columns, entry.column.text) > 0; });
  require_listed(metrics_.summary, rows, listed);
  if (!test.aggregate && !test.at_least && rows.size() > 1)
    throw NoData(fmt::format("{} rows match; add aggregate or at_least", rows.size()));
  if (test.at_least && std::ssize(rows) < test.at_least->count)
    throw NoData(fmt::format("only {} rows match", rows.size()));

  std::vector<Term> terms;
  for (const size_t row : rows) {
    if (auto term = term_of(test, row)) terms.push_back(std::move(*term));
  }
  if (terms.empty()) throw NoData("every row is below the bar");

  TestOutcome finding = test.at_least ? count_met(test, terms) : aggregate(test, terms);
  if (std::isnan(finding.value)) throw NoData("infinite values of both signs have no aggregate");
  if (!test.at_least) {
    finding.truth = !test.comparison || test.comparison->holds(finding.value) ? Logic::True : Logic::False;
    if (test.comparison) finding.slack = test.comparison->slack(finding.value);
  }
  if (terms.size() < rows.size())
    finding.detail +=
        fmt::format("{}{} skipped below the bar", finding.detail.empty() ? "" : ", ", rows.size() - terms.size());
  return finding;
}

}  // namespace fewread::claims
