#include "health/wear/conformal.hpp"

#include <algorithm>
#include <cmath>

namespace fewread::health {
namespace {

/// A mass that equals the coverage on paper must reach it, though 0.56 x 25 exceeds 14 in doubles.
constexpr double kMassSlack = 1e-12;

std::vector<WeightedScore> scores_to_horizon(const std::vector<SurvivalCase>& cases, double horizon) {
  std::vector<WeightedScore> scores;
  for (const SurvivalCase& unit : cases) {
    if (lasts_until(unit.censoring, horizon))
      scores.push_back({std::min(unit.predicted, horizon) - std::min(unit.observed, horizon), unit.weight});
  }
  return scores;
}

}  // namespace

size_t conformal_units_needed(double coverage) {
  const double reached = coverage * (1 - kMassSlack);
  return static_cast<size_t>(std::ceil(reached / (1 - reached)));
}

ConformalScores::ConformalScores(std::vector<WeightedScore> scores) {
  std::ranges::stable_sort(scores, {}, &WeightedScore::score);
  long double mass = 0;
  for (const WeightedScore& scored : scores) {
    scores_.push_back(scored.score);
    mass_.push_back(static_cast<double>(mass += scored.weight));
  }
}

double ConformalScores::quantile(double coverage, double weight) const {
  if (mass_.empty()) return HUGE_VAL;
  const auto reached = std::ranges::lower_bound(mass_, coverage * (1 - kMassSlack) * (mass_.back() + weight));
  return reached == mass_.end() ? HUGE_VAL : scores_[reached - mass_.begin()];
}

SurvivalBound::SurvivalBound(const std::vector<SurvivalCase>& calibration, double horizon, double coverage)
    : scores_(scores_to_horizon(calibration, horizon)), horizon_(horizon), coverage_(coverage) {}

bool SurvivalBound::bounds(double weight) const { return std::isfinite(scores_.quantile(coverage_, weight)); }

double SurvivalBound::lower(double predicted, double weight) const {
  return std::clamp(std::min(predicted, horizon_) - scores_.quantile(coverage_, weight), 0.0, horizon_);
}

}  // namespace fewread::health
