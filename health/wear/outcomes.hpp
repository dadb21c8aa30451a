// Wear records as censored lives.
#pragma once

#include <cmath>

#include "health/wear/fleet.hpp"

namespace fewread::health {

/// What became of a unit after a reading. The times count from that reading.
struct WearOutcome {
  WearState state;
  double survived = 0;        ///< to the last reading below the threshold, which is all that the unit is credited with
  double crossed = HUGE_VAL;  ///< to the first reading at or above it
  double censoring = 0;       ///< how long it was, or was due to be, watched; 0 for a unit with nothing to predict

  bool counts() const { return censoring > 0; }
  bool failed() const { return std::isfinite(crossed); }
};

/// One for each unit, from its last reading no later than `age`.
///
/// A record that stops because the unit wore out does not show its censoring time, and to take its end for that would
/// drop the early failures. So one that ends at its crossing was due to run to the last time in the file, and no unit
/// that crossed was due to stop before the first survivor did. Both can only add failures to a calibration.
std::vector<WearOutcome> wear_outcomes(const Fleet& fleet, double threshold, double age);

/// The longest time that half of these units were watched, and at least `needed` of them if there are so many.
double usual_horizon(const std::vector<WearOutcome>& outcomes, const std::vector<size_t>& units, size_t needed);

}  // namespace fewread::health
