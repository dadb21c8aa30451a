// A lower bound on the time to a threshold, whose coverage does not rest on the model.
#pragma once

#include <cstdint>

#include "health/wear/fit.hpp"

namespace fewread::health {

struct BoundOptions {
  WearForm form;
  double threshold = 0;  ///< from each unit's first reading
  double coverage = 0.9;
  double horizon = 0;  ///< the longest bound; 0 for the time that half of the units were watched
  std::uint64_t seed = 0;
};

struct WearBound {
  /// A share `coverage` of such units last this much longer. Absent with too few units, and then `shortfall` says so.
  std::optional<double> time;
  double coverage = 0;
  double horizon = 0;
  size_t fitting_units = 0;
  size_t calibration_units = 0;  ///< those watched to the horizon
  size_t units_needed = 0;       ///< of those, at least
  size_t crossings = 0;          ///< among those, within the horizon; with none, the bound only says how long they ran
  bool weighted = false;         ///< how long a unit is watched depends on its wear, so the coverage is approximate
  std::string shortfall;         ///< a sentence
};

/// For a unit in `state` that is like the fleet's units but not one of them (see Fleet::without). It is calibrated on
/// the fleet's units as they were at the same age.
WearBound bound_wear(const Fleet& fleet, const BoundOptions& options, WearState state = {});

}  // namespace fewread::health
