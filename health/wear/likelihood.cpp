#include "health/wear/likelihood.hpp"

#include <cmath>
#include <numbers>

#include "health/wear/laws.hpp"

namespace fewread::health {
namespace {

/// Past this, the terms of a gamma likelihood cancel with no digit left, and a search would climb the rounding errors.
constexpr double kLargestShape = 1e11;

}  // namespace

WearIncrements::WearIncrements(const Fleet& fleet, const std::vector<size_t>& units, bool curved) {
  const auto level = [&](WearState state) { return fleet.step > 0 ? std::round(state.wear / fleet.step) : state.wear; };
  for (const size_t unit : units) {
    const std::vector<WearState>& readings = fleet.units[unit].readings;
    const size_t used = readings.size() - fleet.units[unit].pinned;
    if (used < 2) continue;
    for (size_t i = 1; i < used; ++i) {
      const double from = readings[i - 1].age;
      Span& span = spans_[curved ? std::pair(from, readings[i].age) : std::pair(0.0, readings[i].age - from)];
      const double x = level(readings[i]) - level(readings[i - 1]);
      span.count += 1;
      span.sum += x;
      if (fleet.step > 0) {
        span.sum_of_logs += log_gamma(x + 1);
        span.moves[x] += 1;
      } else {
        span.sum_of_logs += std::log(x);
        span.sum_of_inverses += 1 / x;
      }
      zeros_ += x == 0 ? 1 : 0;
    }
    const WearState end = readings[used - 1];
    ends_[{end.age, level(end)}] += 1;
    count_ += used - 1;
    units_ += 1;
    total_.age += end.age;
    total_.wear += end.wear;
  }
}

/// With a random rate, these two leave out the factors with b, which are integrated over for each unit.
double WearIncrements::of_densities(const WearModel& model, const Span& span, double clock) {
  if (model.process == WearProcess::InverseGaussian) {
    const double mean = model.theta * clock;
    return span.count * (std::log(model.eta / (2 * std::numbers::pi)) / 2 + std::log(mean)) - 1.5 * span.sum_of_logs -
           model.eta / 2 * (span.sum - 2 * mean * span.count + mean * mean * span.sum_of_inverses);
  }
  const double shape = model.a * clock;
  const double common = (shape - 1) * span.sum_of_logs - span.count * log_gamma(shape);
  if (model.process == WearProcess::GammaRandom) return common;
  return common + span.count * shape * std::log(model.b) - model.b * span.sum;
}

double WearIncrements::of_counts(const WearModel& model, const Span& span, double clock) {
  double sum = 0;
  if (model.process == WearProcess::InverseGaussian) {
    for (const auto& [x, times] : span.moves)
      sum +=
          times * poisson_inverse_gaussian_log_mass(model.theta * clock / model.step, 1 / (model.eta * model.step), x);
    return sum;
  }
  const double shape = model.a * clock;
  for (const auto& [x, times] : span.moves) sum += times * log_rising(shape, x);
  sum -= span.sum_of_logs;
  if (model.process == WearProcess::GammaRandom) return sum;
  const double odds = model.b * model.step;
  return sum - span.count * shape * std::log1p(1 / odds) - span.sum * std::log1p(odds);
}

double WearIncrements::log_likelihood(const WearModel& model) const {
  const auto clock_at = [&](double age) { return model.curved ? std::pow(age, model.q) : age; };
  double sum = 0;
  for (const auto& [ages, span] : spans_) {
    const double clock = clock_at(ages.second) - clock_at(ages.first);
    if (!(clock > 0 && model.a * clock < kLargestShape)) return -HUGE_VAL;
    sum += model.step > 0 ? of_counts(model, span, clock) : of_densities(model, span, clock);
  }
  if (model.process != WearProcess::GammaRandom) return sum;
  const double r = model.r;
  const double s = model.step > 0 ? model.s / model.step : model.s;
  for (const auto& [end, times] : ends_) {
    const double n = model.a * clock_at(end.age);
    const double y = end.wear;
    sum += times * (model.step > 0 ? log_beta_gain(r, s, n, y)
                                   : log_rising(r, n) - r * std::log1p(y / s) - n * std::log(s + y));
  }
  return sum;
}

}  // namespace fewread::health
