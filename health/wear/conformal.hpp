// The conformalized survival bound of Candes, Lei and Ren (arXiv:2103.09763), for any model and any covariates.
#pragma once

#include <cstddef>
#include <vector>

namespace fewread::health {

/// The fewest equally weighted scores that give a bound: 9 at a coverage of 0.9.
size_t conformal_units_needed(double coverage);

struct WeightedScore {
  double score = 0;
  double weight = 1;
};

class ConformalScores {
 public:
  explicit ConformalScores(std::vector<WeightedScore> scores = {});

  size_t size() const { return scores_.size(); }
  /// The least score at which the mass reaches `coverage`, when a new unit puts its weight on infinity.
  double quantile(double coverage, double weight = 1) const;

 private:
  std::vector<double> scores_;  ///< rising
  std::vector<double> mass_;    ///< up to and including each
};

struct SurvivalCase {
  double predicted = 0;  ///< q(x), a low quantile of the life, fitted on other units
  double weight = 1;     ///< 1 / P(censoring >= horizon | x)
  double observed = 0;   ///< the lesser of the life and the censoring time
  double censoring = 0;  ///< known for a failed unit too
};

class SurvivalBound {
 public:
  /// Keeps the cases whose censoring time reaches the horizon, failed or not.
  SurvivalBound(const std::vector<SurvivalCase>& calibration, double horizon, double coverage);

  size_t kept() const { return scores_.size(); }
  /// There are enough cases to bound a unit of this weight.
  bool bounds(double weight = 1) const;
  /// In 0 .. horizon; 0 where there are too few cases.
  double lower(double predicted, double weight = 1) const;

 private:
  ConformalScores scores_;
  double horizon_;
  double coverage_;
};

/// time >= mark, forgiving rounding.
inline bool lasts_until(double time, double mark) { return time >= mark * (1 - 1e-9); }

}  // namespace fewread::health
