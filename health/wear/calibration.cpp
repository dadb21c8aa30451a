#include "health/wear/calibration.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/interrupt.hpp"
#include "core/statistics.hpp"
#include "health/wear/maximise.hpp"
#include "health/wear/projection.hpp"

namespace fewread::health {
namespace {

constexpr size_t kFewestFittingUnits = 3;
constexpr double kHeaviestWeight = 20;

double watching_log_odds(const std::vector<double>& line, double relative_wear) {
  return line[0] + line[1] * (std::log1p(relative_wear) - std::log(2));
}

}  // namespace

std::vector<size_t> shuffled_units(size_t count, Stream stream) {
  const auto order = Draws(stream).distinct(static_cast<std::int64_t>(count), static_cast<std::int64_t>(count));
  return {order.begin(), order.end()};
}

WearSplit::WearSplit(const Fleet& fleet, const std::vector<WearOutcome>& outcomes, const std::vector<size_t>& shuffled,
                     const BoundOptions& options, double age) {
  const size_t counted = std::ranges::count_if(shuffled, [&](size_t unit) { return outcomes[unit].counts(); });
  // Half, or fewer where the calibration needs them.
  const size_t spare = counted - std::min(counted, 2 * conformal_units_needed(options.coverage));
  size_t wanted = age > 0 ? std::max(kFewestFittingUnits, std::min(counted / 2, spare)) : 0;
  for (const size_t unit : shuffled) {
    (wanted > 0 ? fitting : calibrating).push_back(unit);
    if (wanted > 0 && outcomes[unit].counts()) --wanted;
  }
  if (!fitting.empty()) model = fit_wear_of(fleet, fitting, options.form);
}

WearCalibration::WearCalibration(const std::vector<WearOutcome>& outcomes, const WearSplit& split,
                                 const BoundOptions& options)
    : threshold_(options.threshold), model_(split.model) {
  const size_t needed = conformal_units_needed(options.coverage);
  summary_ = {
      .coverage = options.coverage,
      .horizon = options.horizon > 0
                     ? options.horizon
                     : usual_horizon(outcomes, split.fitting.empty() ? split.calibrating : split.fitting, needed),
      .fitting_units = split.fitting.size(),
      .units_needed = needed};
  fit_watching(outcomes, split.fitting);
  std::vector<SurvivalCase> cases;
  for (const size_t unit : split.calibrating) {
    const WearOutcome& outcome = outcomes[unit];
    if (!outcome.counts() || !lasts_until(outcome.censoring, horizon())) continue;
    cases.push_back({predicted(outcome.state), weight(outcome.state), outcome.survived, outcome.censoring});
    summary_.crossings += outcome.failed() && !lasts_until(outcome.survived, horizon()) ? 1 : 0;
  }
  summary_.calibration_units = cases.size();
  survival_.emplace(cases, horizon(), options.coverage);
}

WearCalibration WearCalibration::of(const Fleet& fleet, const BoundOptions& options, double age) {
  const std::vector<WearOutcome> outcomes = wear_outcomes(fleet, options.threshold, age);
  const std::vector<size_t> shuffled = shuffled_units(outcomes.size(), Stream(options.seed).child("wear bound"));
  return {outcomes, WearSplit(fleet, outcomes, shuffled, options, age), options};
}

/// A constant chance keeps the guarantee exact, so it stands unless the fitting units refute it at the 1% level.
void WearCalibration::fit_watching(const std::vector<WearOutcome>& outcomes, const std::vector<size_t>& units) {
  std::vector<double> wear;
  std::vector<double> watched;
  for (const size_t unit : units) {
    if (!outcomes[unit].counts()) continue;
    wear.push_back(outcomes[unit].state.wear);
    watched.push_back(lasts_until(outcomes[unit].censoring, horizon()) ? 1 : 0);
  }
  if (wear.empty()) return;
  usual_wear_ = mean(wear);
  const double share = mean(watched);
  if (usual_wear_ == 0 || share == 0 || share == 1) return;
  const auto log_likelihood = [&](const std::vector<double>& line) {
    double sum = 0;
    for (size_t i = 0; i < wear.size(); ++i)
      sum -= std::log1p(std::exp((1 - 2 * watched[i]) * watching_log_odds(line, wear[i] / usual_wear_)));
    return sum;
  };
  const double constant = std::log(share / (1 - share));
  const Maximum best = maximise_in_box(log_likelihood, {{constant, -15, 15}, {0, -50, 50}});
  summary_.weighted = 2 * (best.value - log_likelihood({constant, 0})) > chi_square_threshold(1, 0.01);
  if (summary_.weighted) watching_ = best.at;
}

double WearCalibration::weight(WearState state) const {
  if (watching_.empty()) return 1;
  return std::min(kHeaviestWeight, 1 + std::exp(-watching_log_odds(watching_, state.wear / usual_wear_)));
}

double WearCalibration::predicted(WearState state) const {
  const auto [place, fresh] = predictions_.try_emplace(state, horizon());
  const double risk = 1 - summary_.coverage;
  check_interrupt();
  if (fresh && model_ && model_->chance_of_gaining(threshold_ - state.wear, horizon(), state) > risk)
    place->second = passage_quantile(*model_, threshold_, risk, state);
  return place->second;
}

std::optional<double> WearCalibration::lower(WearState state) const {
  if (reaches(state.wear, threshold_)) return 0;
  if (!survival_->bounds(weight(state))) return std::nullopt;
  return survival_->lower(predicted(state), weight(state));
}

WearBound WearCalibration::bound(WearState state) const {
  WearBound bound = summary_;
  bound.time = lower(state);
  if (bound.time) return bound;
  const size_t kept = bound.calibration_units;
  if (bound.weighted) {
    // Units of the mean weight would have to outweigh this one as equal units outweigh one of their own.
    bound.units_needed = std::max(kept + 1, static_cast<size_t>(std::ceil(bound.units_needed * weight(state))));
  }
  std::string which = horizon() > 0 ? fmt::format("were watched for a time of {:.4g}", horizon()) : "were read again";
  if (state.age > 0) {
    which = fmt::format("were below the threshold at age {:.4g} and {}, besides {} to fit the model", state.age, which,
                        kFewestFittingUnits);
  }
  bound.shortfall = fmt::format("A bound at {:.6g}% coverage needs {} units that {}. The fleet gives {}.",
                                100 * bound.coverage, bound.units_needed, which, kept);
  return bound;
}

WearBound bound_wear(const Fleet& fleet, const BoundOptions& options, WearState state) {
  return WearCalibration::of(fleet, options, state.age).bound(state);
}

}  // namespace fewread::health
