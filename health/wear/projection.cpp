#include "health/wear/projection.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>

namespace fewread::health {
namespace {

constexpr double kSearchedFactor = 1e6;
constexpr int kTrajectorySteps = 60;

/// Where a rising function passes zero. It is infinite or 0 where that lies very far above or below the guess.
template <typename Function>
double root_near(double guess, const Function& rising) {
  double low = guess;
  double high = guess;
  double at_low = rising(guess);
  double at_high = at_low;
  for (; at_high < 0; at_high = rising(high *= 2)) {
    if (high > guess * kSearchedFactor) return HUGE_VAL;
    low = high;
    at_low = at_high;
  }
  for (; at_low >= 0; at_low = rising(low /= 2)) {
    if (low < guess / (kSearchedFactor * kSearchedFactor)) return 0;
    high = low;
    at_high = at_low;
  }
  boost::uintmax_t evaluations = 200;
  return boost::math::tools::toms748_solve(rising, low, high, at_low, at_high,
                                           boost::math::tools::eps_tolerance<double>(36), evaluations)
      .second;
}

/// When a typical unit gains `more`.
double typical_time(const WearModel& model, double more, WearState state) {
  const double clock = std::max(more, model.step) / model.typical_rate(state);
  if (state.age == 0) return std::pow(clock, 1 / model.q);
  return state.age * std::expm1(std::log1p(clock / std::pow(state.age, model.q)) / model.q);
}

}  // namespace

double passage_quantile(const WearModel& model, double threshold, double probability, WearState state) {
  if (reaches(state.wear, threshold)) return 0;
  const double more = threshold - state.wear;
  return root_near(typical_time(model, more, state),
                   [&](double time) { return model.chance_of_gaining(more, time, state) - probability; });
}

double wear_quantile(const WearModel& model, double time, double probability, WearState state) {
  const double typical =
      model.typical_rate(state) * (std::pow(state.age + time, model.q) - std::pow(state.age, model.q));
  const auto short_of = [&](double more) { return 1 - model.chance_of_gaining(more, time, state) - probability; };
  if (!(typical > 0) || (model.step > 0 && short_of(model.step) >= 0)) return state.wear;
  const double more = root_near(std::max(typical, model.step), short_of);
  // A counter's chance jumps just past each whole step.
  return state.wear + (model.step > 0 ? std::round(more / model.step) * model.step : more);
}

WearTrajectory project_wear(const WearModel& model, double threshold, const std::vector<WearState>& history,
                            double band) {
  const WearState state = history.empty() ? WearState{} : history.back();
  const double tail = (1 - band) / 2;
  double length = std::min(1.1 * passage_quantile(model, threshold, 1 - tail, state),
                           3 * passage_quantile(model, threshold, 0.5, state));
  if (!std::isnormal(length)) length = state.age > 0 ? state.age / 2 : typical_time(model, threshold, state);
  WearTrajectory path{.threshold = threshold, .band = band, .history = history};
  for (int i = 0; i <= kTrajectorySteps; ++i) {
    const double time = length * i / kTrajectorySteps;
    path.age.push_back(state.age + time);
    path.low.push_back(wear_quantile(model, time, tail, state));
    path.median.push_back(wear_quantile(model, time, 0.5, state));
    path.high.push_back(wear_quantile(model, time, 1 - tail, state));
  }
  return path;
}

}  // namespace fewread::health
