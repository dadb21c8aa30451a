// All that can be asked of one fleet.
#pragma once

#include "health/wear/projection.hpp"
#include "health/wear/validation.hpp"

namespace fewread::health {

struct WearRequest {
  BoundOptions options;
  std::vector<double> probabilities;
  std::optional<std::string> unit;
  std::optional<double> history;  ///< the age at which a history ends; by default the unit's last reading
  bool validate = false;
  std::optional<Fleet> other_fleet;  ///< to measure the transfer error on
  int splits = kWearSplits;
};

/// The time to the threshold of a new unit, or the remaining time of one with a history.
struct WearForecast {
  std::string unit;  ///< empty for a new one
  std::vector<WearState> history;
  std::vector<double> quantiles;  ///< one for each probability
  WearBound bound;

  WearState state() const { return history.empty() ? WearState{} : history.back(); }
};

struct WearAnalysis {
  WearRequest request;
  std::string time_unit;
  size_t units = 0;
  WearFit fit;
  std::vector<WearForecast> forecasts;  ///< a new unit's, and then that of the unit asked for
  /// Each for new units, and then for units with a history.
  std::vector<WearValidation> validations;
  std::vector<std::pair<double, WearTransfer>> transfers;  ///< with the age of the histories
  std::vector<std::string> notes;
};

WearAnalysis analyse_wear(const Fleet& fleet, const WearRequest& request);

}  // namespace fewread::health
