#include <algorithm>
#include <span>

#include "core/error.hpp"
#include "health/wear/calibration.hpp"
#include "health/wear/coverage_tally.hpp"

namespace fewread::health {
namespace {

/// A unit of the target, with the bound that the source gives it.
struct Transferred {
  WearOutcome outcome;
  double bound = 0;
};

/// A second conformal step, whose score is the share of its bound by which a unit fell short. Infinite with too few.
double shortening(std::span<const Transferred> units, double coverage) {
  std::vector<WeightedScore> scores;
  for (const auto& [outcome, bound] : units) {
    scores.push_back({lasts_until(outcome.survived, bound) ? 0 : 1 - outcome.survived / bound});
  }
  return ConformalScores(scores).quantile(coverage);
}

CoverageCheck check_on_halves(const std::vector<Transferred>& units, const BoundOptions& options, int splits) {
  CoverageTally tally;
  for (int s = 0; s < splits; ++s) {
    std::vector<Transferred> mixed;
    for (const size_t unit : shuffled_units(units.size(), Stream(options.seed).child("wear transfer").child(s)))
      mixed.push_back(units[unit]);
    const size_t measuring = std::max(units.size() / 2, conformal_units_needed(options.coverage));
    const double error = shortening(std::span(mixed).first(measuring), options.coverage);
    for (const Transferred& unit : std::span(mixed).subspan(measuring))
      tally.add(unit.outcome, (1 - error) * unit.bound);
    tally.end_split();
  }
  return tally.result(options.coverage);
}

}  // namespace

WearTransfer transfer_wear(const Fleet& source, const Fleet& target, const BoundOptions& options, double age,
                           int splits) {
  if (source.time_unit != target.time_unit) {
    const bool dated = !source.time_unit.empty();
    refuse("{}: its times are plain numbers, but {} counts in days. Write both in one way, or give --time-unit days.",
           (dated ? target : source).name, (dated ? source : target).name);
  }
  const WearCalibration calibration = WearCalibration::of(source, options, age);
  const std::vector<WearOutcome> outcomes = wear_outcomes(target, options.threshold, age);
  const size_t needed = conformal_units_needed(options.coverage);
  WearTransfer transfer{.before = {.nominal = options.coverage}, .after = {.nominal = options.coverage}};
  std::vector<Transferred> units;
  std::vector<size_t> places;
  double longest = 0;
  for (size_t unit = 0; unit < outcomes.size(); ++unit) {
    if (!outcomes[unit].counts()) continue;
    const std::optional<double> bound = calibration.lower(outcomes[unit].state);
    if (!bound && !calibration.bound({}).weighted) {
      transfer.shortfall = calibration.bound({.age = age}).shortfall;
      return transfer;
    }
    units.push_back({outcomes[unit], bound.value_or(0)});
    places.push_back(unit);
    longest = std::max(longest, units.back().bound);
  }
  transfer.horizon = std::min(longest, usual_horizon(outcomes, places, needed));
  std::erase_if(units, [&](const Transferred& unit) { return !lasts_until(unit.outcome.censoring, transfer.horizon); });
  transfer.units = units.size();
  if (units.size() < needed) {
    transfer.shortfall = fmt::format(
        "A transfer error at {:.6g}% coverage needs {} units of the other fleet{}, and it gives {}.",
        100 * options.coverage, needed,
        age > 0 ? fmt::format(" that are below the threshold at age {:.4g} and read again", age) : "", units.size());
    return transfer;
  }
  // A unit whose record ends before its bound, with the unit still running, is neither covered nor not. A few are
  // counted as not covered.
  constexpr double kMostOpenShare = 0.02;
  const auto open = std::ranges::count_if(units, [](const Transferred& unit) {
    return !unit.outcome.failed() && !lasts_until(unit.outcome.survived, unit.bound);
  });
  transfer.watched_briefly = static_cast<double>(open) > kMostOpenShare * static_cast<double>(units.size());
  if (transfer.watched_briefly) {
    transfer.shortfall = fmt::format(
        "The records of {} of the other fleet's {} units end before their bounds, which reach {:.4g}, so they cannot "
        "show whether those hold. "
        "Watch them longer, or give --horizon {:.4g} to check bounds that short.",
        open, units.size(), longest, transfer.horizon);
    return transfer;
  }
  transfer.error = shortening(units, options.coverage);
  CoverageTally tally;
  for (const Transferred& unit : units) tally.add(unit.outcome, unit.bound);
  tally.end_split();
  transfer.before = tally.result(options.coverage);
  transfer.after = check_on_halves(units, options, splits);
  return transfer;
}

}  // namespace fewread::health
