#pragma once

#include "health/wear/outcomes.hpp"
#include "health/wear/validation.hpp"

namespace fewread::health {

/// Of the values that are numbers; NaN without any.
double mean_of_known(std::vector<double> values);

/// Gathers how often bounds held, split by split.
class CoverageTally {
 public:
  void add(const WearOutcome& outcome, double bound, double weight = 1);
  void end_split();
  CoverageCheck result(double nominal) const;

 private:
  double weight_ = 0;
  double covered_ = 0;
  double bound_ = 0;
  std::vector<double> coverages_;
  std::vector<double> bounds_;
};

}  // namespace fewread::health
