#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "claims/intervals.hpp"

namespace fewread::claims {

/// In this order, "and" is the least of its parts and "or" the greatest.
enum class Logic : std::uint8_t { False, Unknown, True };

struct TestOutcome {
  Logic truth = Logic::Unknown;
  double value = NAN;
  double slack = 0;  ///< how comfortably the test holds, to pick the group that decides
  std::string detail;
};

/// Decides the tests that have a metric.
class MetricTests {
 public:
  /// `metrics` and the tests must outlive this.
  explicit MetricTests(const Metrics& metrics) : metrics_(metrics) {}

  /// Throws NoData where the test cannot be decided.
  TestOutcome decide(const Clause& test, const Scope& scope);

 private:
  std::string name_of(const Clause& test, size_t row) const;
  const Rows& partners_of(const Clause& test, size_t row);
  std::optional<Term> term_of(const Clause& test, size_t row);
  Estimate interval(const Clause& test, std::span<const Term> terms);
  TestOutcome measure(const Clause& test, std::span<const Term> terms);
  TestOutcome aggregate(const Clause& test, const std::vector<Term>& terms);
  TestOutcome count_met(const Clause& test, const std::vector<Term>& terms);

  const Metrics& metrics_;
  std::optional<Intervals> intervals_;
  std::map<const Clause*, std::map<RowKey, Rows>> partners_;
};

}  // namespace fewread::claims
