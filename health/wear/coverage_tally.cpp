#include "health/wear/coverage_tally.hpp"

#include "core/statistics.hpp"
#include "health/wear/conformal.hpp"

namespace fewread::health {

double mean_of_known(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values.empty() ? NAN : mean(values);
}

void CoverageTally::add(const WearOutcome& outcome, double bound, double weight) {
  weight_ += weight;
  covered_ += lasts_until(outcome.survived, bound) ? weight : 0;
  bound_ += weight * bound;
}

void CoverageTally::end_split() {
  if (weight_ == 0) return;
  coverages_.push_back(covered_ / weight_);
  bounds_.push_back(bound_ / weight_);
  weight_ = covered_ = bound_ = 0;
}

CoverageCheck CoverageTally::result(double nominal) const {
  return {.nominal = nominal,
          .empirical = mean_of_known(coverages_),
          .spread = coverages_.size() < 2 ? NAN : standard_error(coverages_) * std::sqrt(coverages_.size()),
          .mean_bound = mean_of_known(bounds_)};
}

}  // namespace fewread::health
