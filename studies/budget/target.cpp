#include "studies/budget/target.hpp"

#include <algorithm>
#include <cmath>

namespace fewread::studies {
namespace {

/// With 100 escapes expected at the limit, the test allows 82 and calibration 65.
constexpr double kEscapesAtLimit = 100;
constexpr double kFalseAlarmsAtLimit = 200;
/// A run without an escape may stop early only once six were to be expected.
constexpr double kUnseenEvents = 1.5;

/// An upper bound on the mean of a loss, by Student's t. Where losses are too rare for that, the exact bound on the
/// chance of a loss that a run without any leaves open is added in its place.
double mean_loss_high(const std::vector<double>& losses, double alpha) {
  const auto count = static_cast<double>(losses.size());
  return mean(losses) + std::max(student_quantile(count - 1, 1 - 2 * alpha) * standard_error(losses),
                                 binomial_upper_bound(0, count, 1 - alpha));
}

}  // namespace

Bounds::Bounds(const Evaluation& evaluation, double alpha) {
  std::vector<double> shortfalls = evaluation.sample("f1").values;
  for (double& value : shortfalls) value = 1 - value;
  f1_low = std::max(0.0, 1 - mean_loss_high(shortfalls, alpha));
  false_alarms_high = mean_loss_high(evaluation.sample("false_alarms").values, alpha);
  undecided = evaluation.mean_of("undecided_share");
  // Tiles escape at different rates, but each has the same number of instances. Such a sum of unlike trials has
  // lighter tails than the binomial of their mean rate (Hoeffding, Ann. Math. Statist. 27, 1956), so the bound holds.
  const std::vector<double> escapes = evaluation.sample("escape_rate").values;
  escape_rate = mean(escapes);
  escape_high = binomial_upper_bound(static_cast<double>(std::ranges::count(escapes, 1.0)),
                                     static_cast<double>(escapes.size()), 1 - alpha);
}

double Target::instances_needed(int faults) const {
  const double own =
      kind == Kind::Escape ? kEscapesAtLimit / value : 2 * usual_instances(faults) * std::max(1.0, 0.1 / (1 - value));
  return std::round(std::max(own, instances_for_false_alarms()));
}

double Target::instances_for_false_alarms() const {
  return max_false_alarms ? kFalseAlarmsAtLimit / *max_false_alarms : 0;
}

double Target::instances_to_prove() const {
  // A run of n without a loss leaves a rate p open while (1 - p)^n is above alpha.
  const double rate = std::min({kind == Kind::Escape ? value : 1 - value, max_false_alarms.value_or(1), 0.99});
  return std::ceil(std::log(kAttempts[0].alpha) / std::log1p(-rate));
}

void Target::require(Search& search, const Attempt& attempt) const {
  if (kind == Kind::F1) {
    search.requirements = {f1_at_least(1 - attempt.f1_share * (1 - value))};
  } else {
    search.requirements = {{[](const Outcome& outcome) { return outcome.score.escaped() ? -1.0 : 0.0; },
                            -attempt.escape_share * value, kUnseenEvents}};
  }
  search.scoring = Scoring::AnswersList;
  search.requirements.push_back(
      {[](const Outcome& outcome) { return outcome.status == Status::Undecided ? -1.0 : 0.0; },
       -attempt.undecided_share * kMostUndecided, kUnseenEvents});
  if (max_false_alarms) {
    search.side_limits = {{[](const Outcome& outcome) { return -1.0 * outcome.score.false_alarms(); },
                           -attempt.false_alarm_share * *max_false_alarms, kUnseenEvents}};
  }
}

void Target::widen_margins(Attempt& next, const Bounds& bounds) const {
  const Attempt& wide = kAttempts.back();
  if (!reached(bounds)) {
    next.escape_share = wide.escape_share;
    next.f1_share = wide.f1_share;
  }
  if (!quiet_enough(bounds)) next.false_alarm_share = wide.false_alarm_share;
  if (bounds.undecided > kMostUndecided) next.undecided_share = wide.undecided_share;
}

bool Target::reached(const Bounds& bounds) const {
  return kind == Kind::F1 ? bounds.f1_low >= value : bounds.escape_high <= value;
}

bool Target::already_missed(const Evaluation& first, int instances) const {
  const double share = static_cast<double>(first.outcomes.size()) / instances;
  const bool missed =
      kind == Kind::F1 ? share * (1 - first.mean_of("f1")) > 1 - value : share * first.mean_of("escape_rate") > value;
  return missed || share * first.mean_of("undecided_share") > kMostUndecided ||
         share * first.mean_of("false_alarms") > max_false_alarms.value_or(INFINITY);
}

bool Target::quiet_enough(const Bounds& bounds) const {
  return !max_false_alarms || bounds.false_alarms_high <= *max_false_alarms;
}

}  // namespace fewread::studies
