#pragma once

#include <map>
#include <optional>
#include <span>

#include "claims/row_filter.hpp"
#include "core/statistics.hpp"

namespace fewread::claims {

/// What one row gives a test: its entry, or the ratio or difference to its partner's.
struct Term {
  size_t row = 0;
  std::optional<size_t> partner;
  double value = 0;
  bool exact = false;   ///< `below_bar: infinite` fixed the value, so no trial bears on it
  std::string missing;  ///< why the value is NaN
};

double combine(Pairing pairing, double own, double partner);

/// Confidence intervals from the trials behind the summary's rows.
class Intervals {
 public:
  /// `metrics` must outlive this.
  explicit Intervals(const Metrics& metrics);

  /// Of the sum of the terms. Throws NoData where there is no interval.
  Estimate sum(const Clause& test, std::span<const Term> terms) const;

 private:
  Sample sample(const Clause& test, size_t row, std::map<RowKey, std::int64_t>& clusters) const;

  const Metrics& metrics_;
  std::map<RowKey, Rows> trials_;
};

}  // namespace fewread::claims
