#include "health/wear/validation.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/statistics.hpp"
#include "health/wear/calibration.hpp"
#include "health/wear/coverage_tally.hpp"
#include "health/wear/prediction_scores.hpp"
#include "health/wear/projection.hpp"

namespace fewread::health {
namespace {

/// Concordance looks at every pair.
constexpr size_t kMostHeldOut = 2000;

std::vector<double> median_lives(const std::vector<WearOutcome>& outcomes, const WearModel& model, double threshold) {
  std::map<WearState, double> known;
  std::vector<double> lives;
  for (const WearOutcome& outcome : outcomes) {
    const auto [life, fresh] = known.try_emplace(outcome.state);
    if (fresh) life->second = passage_quantile(model, threshold, 0.5, outcome.state);
    lives.push_back(life->second);
  }
  return lives;
}

void check_held_out(const WearCalibration& calibration, const std::vector<WearOutcome>& held, CoverageTally& tally) {
  for (const WearOutcome& outcome : held) {
    if (!lasts_until(outcome.censoring, calibration.horizon())) continue;
    if (const auto bound = calibration.lower(outcome.state))
      tally.add(outcome, *bound, calibration.weight(outcome.state));
  }
  tally.end_split();
}

}  // namespace

const CoverageCheck& WearValidation::at(double nominal) const {
  const auto found = std::ranges::find(coverage, nominal, &CoverageCheck::nominal);
  if (found == coverage.end()) throw std::invalid_argument("that coverage was not checked");
  return *found;
}

WearValidation validate_wear(const Fleet& fleet, const BoundOptions& options, double age, int splits) {
  const std::vector<WearOutcome> outcomes = wear_outcomes(fleet, options.threshold, age);
  const Stream stream = Stream(options.seed).child("wear validation");
  WearValidation result{.age = age,
                        .units = static_cast<size_t>(std::ranges::count_if(outcomes, &WearOutcome::counts)),
                        .horizon = options.horizon > 0
                                       ? options.horizon
                                       : usual_horizon(outcomes, shuffled_units(outcomes.size(), stream), 1)};
  std::map<double, CoverageTally> tallies;
  for (const double nominal : {0.5, 0.8, 0.9, 0.95, options.coverage}) tallies[nominal] = {};
  std::vector<double> concordances;
  std::vector<double> brier_scores;
  for (int s = 0; s < splits; ++s) {
    std::vector<size_t> rest = shuffled_units(outcomes.size(), stream.child(s));
    std::vector<WearOutcome> held;
    for (; held.size() < std::min(kMostHeldOut, (result.units + 4) / 5); rest.pop_back()) {
      if (outcomes[rest.back()].counts()) held.push_back(outcomes[rest.back()]);
    }
    const WearSplit split(fleet, outcomes, rest, options, age);
    for (auto& [nominal, tally] : tallies) {
      BoundOptions level = options;
      level.coverage = nominal;
      check_held_out(WearCalibration(outcomes, split, level), held, tally);
    }
    if (const auto model = fit_wear_of(fleet, rest, options.form)) {
      concordances.push_back(concordance(held, median_lives(held, *model, options.threshold)));
      brier_scores.push_back(integrated_brier_score(held, *model, options.threshold, result.horizon));
    }
  }
  for (const auto& [nominal, tally] : tallies) result.coverage.push_back(tally.result(nominal));
  result.concordance = mean_of_known(concordances);
  result.integrated_brier_score = mean_of_known(brier_scores);
  return result;
}

double usual_history(const Fleet& fleet, double threshold) {
  std::vector<double> lives;
  for (const WearOutcome& outcome : wear_outcomes(fleet, threshold, 0)) {
    if (outcome.counts()) lives.push_back(std::min(outcome.crossed, outcome.censoring));
  }
  return lives.empty() ? 0 : median(lives) / 3;
}

}  // namespace fewread::health
