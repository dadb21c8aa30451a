#include "health/wear/prediction_scores.hpp"

#include <algorithm>
#include <map>

#include "health/wear/conformal.hpp"

namespace fewread::health {
namespace {

constexpr int kBrierTimes = 40;

double observed_life(const WearOutcome& outcome) {
  return outcome.failed() ? (outcome.survived + outcome.crossed) / 2 : outcome.survived;
}

/// The chance of still being watched just after each time at which a survivor's record ends.
std::map<double, double> still_watched(std::vector<WearOutcome> outcomes) {
  std::ranges::sort(outcomes, {}, observed_life);
  std::map<double, double> chances{{-1, 1}};
  double chance = 1;
  for (size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i].failed())
      chances[outcomes[i].survived] = chance *= 1 - 1.0 / static_cast<double>(outcomes.size() - i);
  }
  return chances;
}

}  // namespace

double concordance(const std::vector<WearOutcome>& outcomes, const std::vector<double>& predicted_lives) {
  double pairs = 0;
  double right = 0;
  for (size_t first = 0; first < outcomes.size(); ++first) {
    if (!outcomes[first].failed()) continue;
    for (size_t later = 0; later < outcomes.size(); ++later) {
      if (later == first || !lasts_until(outcomes[later].survived, outcomes[first].crossed)) continue;
      pairs += 1;
      if (predicted_lives[first] <= predicted_lives[later])
        right += predicted_lives[first] < predicted_lives[later] ? 1 : 0.5;
    }
  }
  return pairs > 0 ? right / pairs : NAN;
}

double integrated_brier_score(const std::vector<WearOutcome>& outcomes, const WearModel& model, double threshold,
                              double horizon) {
  if (outcomes.empty() || horizon <= 0) return NAN;
  const std::map<double, double> watched = still_watched(outcomes);
  double sum = 0;
  int times = 0;
  for (; times < kBrierTimes; ++times) {
    const double time = horizon * (times + 0.5) / kBrierTimes;
    const auto watched_until = [&](double until) { return std::prev(watched.lower_bound(until))->second; };
    if (watched_until(time) == 0) break;
    std::map<WearState, double> chances;
    for (const WearOutcome& outcome : outcomes) {
      const double life = observed_life(outcome);
      if (life < time && !outcome.failed()) continue;
      const auto [chance, fresh] = chances.try_emplace(outcome.state);
      if (fresh) chance->second = model.chance_of_gaining(threshold - outcome.state.wear, time, outcome.state);
      const double error = (life < time ? 1 : 0) - chance->second;
      sum += error * error / watched_until(std::min(life, time));
    }
  }
  return times > 0 ? sum / times / static_cast<double>(outcomes.size()) : NAN;
}

}  // namespace fewread::health
