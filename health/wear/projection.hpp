// What a fitted model says of one unit's future. Wear and thresholds count from the unit's first reading, so for a unit
// that was seen once, pass what it has left as the threshold.
#pragma once

#include "health/wear/model.hpp"

namespace fewread::health {

/// The time from `state` by which the threshold is reached with this probability. It is 0 for a unit that has reached
/// it, and infinite past a million times the typical time.
double passage_quantile(const WearModel& model, double threshold, double probability, WearState state = {});

/// The wear that a unit in `state` stays within, with this probability, after a further `time`.
double wear_quantile(const WearModel& model, double time, double probability, WearState state = {});

struct WearTrajectory {
  double threshold = 0;
  double band = 0;                 ///< the model's probability between `low` and `high` at each age
  std::vector<WearState> history;  ///< measured; the rest is modeled, and starts at its last reading
  std::vector<double> age;
  std::vector<double> low;
  std::vector<double> median;
  std::vector<double> high;
};

/// Runs until the band has passed the threshold, or for three median lives. `history` is a record's readings, or empty.
WearTrajectory project_wear(const WearModel& model, double threshold, const std::vector<WearState>& history = {},
                            double band = 0.9);

}  // namespace fewread::health
