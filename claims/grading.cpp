#include "claims/grading.hpp"

#include <algorithm>
#include <array>

#include "claims/metric_test.hpp"
#include "core/text.hpp"

namespace fewread::claims {
namespace {

/// By Role and then by Logic.
constexpr std::array<std::array<const char*, 3>, 3> kStatus{
    {{"NOT_MET", "NO_DATA", "PASS"}, {"CLEAR", "NO_DATA", "KILL"}, {"REPORTED", "NO_DATA", "REPORTED"}}};

std::string describe_test(const Clause& test) {
  std::string text;
  if (!test.parts.empty()) {
    text = fmt::format("{} of {}", test.over_parts == Quantifier::Every ? "all" : "any", test.parts.size());
  } else if (test.equivalence) {
    text = fmt::format("{:g}% interval within {}", 100 * test.confidence, test.comparison->threshold);
  } else {
    if (test.bound)
      text = fmt::format("{} {:g}% bound ", test.bound == Bound::Lower ? "lower" : "upper", 100 * test.confidence);
    if (test.comparison) text += test.comparison->text();
  }
  if (test.at_least) text = fmt::format("at least {} rows {}", test.at_least->text(), text);
  if (test.least_groups) {
    text += fmt::format(" in at least {} groups of {}", test.least_groups->text(), join(texts_of(test.groups), ", "));
  } else if (!test.groups.empty()) {
    text += fmt::format(" in {} {}", test.over_groups == Quantifier::Every ? "every" : "any",
                        join(texts_of(test.groups), ", "));
  }
  return std::string(trim(text));
}

/// The weakest finding where all must hold, and the strongest where one is enough.
const TestOutcome& decisive(const std::vector<TestOutcome>& findings, Quantifier quantifier) {
  const auto strength = [](const TestOutcome& finding) { return std::pair{finding.truth, finding.slack}; };
  return quantifier == Quantifier::Every ? *std::ranges::min_element(findings, {}, strength)
                                         : *std::ranges::max_element(findings, {}, strength);
}

/// The value is how many groups hold. It is undecided where those without data could change the answer.
TestOutcome count_groups(const std::vector<TestOutcome>& findings, const Quorum& quorum) {
  const auto count = [&](Logic truth) { return std::ranges::count(findings, truth, &TestOutcome::truth); };
  const std::int64_t needed = quorum.of(findings.size());
  const std::int64_t held = count(Logic::True);
  if (std::ssize(findings) < needed) throw NoData(fmt::format("only {} groups match", findings.size()));
  std::string detail = fmt::format("{} of {} groups", held, findings.size());
  if (const auto open = std::ranges::find(findings, Logic::Unknown, &TestOutcome::truth); open != findings.end())
    detail += fmt::format(", {} without data: {}", count(Logic::Unknown), open->detail);
  if (held < needed && held + count(Logic::Unknown) >= needed) throw NoData(detail);
  return {held >= needed ? Logic::True : Logic::False, static_cast<double>(held), static_cast<double>(held - needed),
          detail};
}

class Grader {
 public:
  explicit Grader(const Metrics& metrics) : metrics_(metrics), tests_(metrics) {}

  TestOutcome decide(const Clause& test, const Scope& scope) {
    try {
      return test.groups.empty() ? in_scope(test, scope) : over_groups(test, scope);
    } catch (const NoData& missing) {
      return {.detail = missing.what()};
    }
  }

 private:
  TestOutcome in_scope(const Clause& test, const Scope& scope) {
    if (!test.parts.empty()) return over_parts(test, scope);
    try {
      return tests_.decide(test, scope);
    } catch (const NoData& missing) {
      return {.detail = missing.what()};
    }
  }

  TestOutcome over_parts(const Clause& test, const Scope& scope) {
    std::vector<TestOutcome> findings;
    std::vector<std::string> details;
    for (const Clause& part : test.parts) {
      const TestOutcome& found = findings.emplace_back(decide(part, scope));
      const std::string name = part.id.empty() ? fmt::format("test {}", findings.size()) : part.id;
      details.push_back(found.truth == Logic::Unknown ? fmt::format("{}: no data ({})", name, found.detail)
                                                      : fmt::format("{}: {} ({:.4g}, for {})", name,
                                                                    found.truth == Logic::True ? "holds" : "fails",
                                                                    found.value, describe_test(part)));
    }
    const Logic truth = decisive(findings, test.over_parts).truth;
    const auto held = static_cast<double>(std::ranges::count(findings, Logic::True, &TestOutcome::truth));
    return {truth, truth == Logic::Unknown ? NAN : held, held, join(details, "; ")};
  }

  /// The groups are those of the rows that any of the nested tests selects.
  TestOutcome over_groups(const Clause& test, const Scope& scope) {
    const Table& table = metrics_.summary;
    const std::vector<std::string> columns = texts_of(test.groups);
    std::map<RowKey, Rows> groups;
    for (const Clause* leaf : test.leaves()) {
      const Rows rows = select_rows(metrics_, scope.rows, leaf->filter, leaf->below_bar);
      Filter listed = leaf->filter;
      std::erase_if(listed, [&](const auto& entry) { return std::ranges::count(columns, entry.column.text) == 0; });
      if (!listed.empty()) require_listed(table, rows, listed);
      for (const size_t row : rows) groups.try_emplace(row_key(table, row, columns));
    }
    if (groups.empty()) return in_scope(test, {});  // which says what is missing
    for (const size_t row : scope.rows) {
      if (const auto group = groups.find(row_key(table, row, columns)); group != groups.end())
        group->second.push_back(row);
    }

    Scope inner{.columns = scope.columns};
    std::ranges::copy(columns, std::back_inserter(inner.columns));
    std::vector<TestOutcome> findings;
    for (auto& [key, rows] : groups) {
      if (std::ranges::count(key, "") > 0) throw NoData("a row belongs to no group: " + describe_key(columns, key));
      inner.rows = std::move(rows);
      TestOutcome& found = findings.emplace_back(in_scope(test, inner));
      found.detail = describe_key(columns, key) + (found.detail.empty() ? "" : ": ") + found.detail;
    }
    return test.least_groups ? count_groups(findings, *test.least_groups) : decisive(findings, test.over_groups);
  }

  const Metrics& metrics_;
  MetricTests tests_;
};

}  // namespace

Grade grade(const Criteria& criteria, const Metrics& metrics) {
  Grader grader(metrics);
  const Scope everything = whole_table(metrics.summary);
  Grade result;
  bool killed = false;
  bool claimed = false;
  bool open = false;
  for (const auto& clause : criteria.clauses) {
    TestOutcome found = grader.decide(*clause, everything);
    const Role role = clause->role;
    if (role == Role::Report && clause->comparison && found.truth != Logic::Unknown)
      found.detail.insert(
          0, std::string(found.truth == Logic::True ? "holds" : "fails") + (found.detail.empty() ? "" : ", "));
    if (!clause->note.empty()) found.detail += (found.detail.empty() ? "Note: " : ". Note: ") + clause->note;
    result.clauses.push_back({.id = clause->id,
                              .role = role_words()[static_cast<size_t>(role)],
                              .status = kStatus[static_cast<size_t>(role)][static_cast<size_t>(found.truth)],
                              .value = found.value,
                              .test = describe_test(*clause),
                              .detail = found.detail});
    killed |= role == Role::Kill && found.truth == Logic::True;
    claimed |= role == Role::Pass;
    open |= role != Role::Report && found.truth != (role == Role::Pass ? Logic::True : Logic::False);
  }
  result.verdict = claimed && !open ? "PASS" : "INCONCLUSIVE";
  if (killed) result.verdict = "KILL";
  return result;
}

Table clause_table(const Grade& grade) {
  Table table({{"id", ColumnType::Text, "the clause"},
               {"role", ColumnType::Text, "pass, kill or report"},
               {"status", ColumnType::Text, "PASS, NOT_MET, KILL, CLEAR, REPORTED or NO_DATA"},
               {"value", ColumnType::Real, "what was measured"},
               {"test", ColumnType::Text, "what the value was held against"},
               {"detail", ColumnType::Text, "why there is no data, or which row or group decided"}});
  for (const ClauseGrade& clause : grade.clauses)
    table.add_row({clause.id, clause.role, clause.status, clause.value, clause.test, clause.detail});
  return table;
}

}  // namespace fewread::claims
