// The modeled wear of one part: a band and a bound, and no single time.
#pragma once

#include "health/certificate/fact.hpp"
#include "health/wear/bound.hpp"
#include "health/wear/projection.hpp"

namespace fewread::health {

struct WearProjection {
  WearModel model;
  WearTrajectory trajectory;
  double earliest = 0;  ///< with `latest`, the model's band on the time from the last reading to the threshold
  double latest = 0;    ///< may be infinite
  WearBound bound;
  Source fleet;
  size_t fleet_units = 0;  ///< the part itself is never one of them
  std::string time_unit;
  std::vector<std::string> notes;

  bool has_history() const { return trajectory.history.size() > 1; }
  /// "own history" or "fleet prior".
  std::string_view basis() const { return has_history() ? "own history" : "fleet prior"; }
};

struct RemainingLife {
  std::optional<WearProjection> projection;
  std::string why_not;
};

/// `record` is the part's own, or null. The threshold counts from its first reading, or without one from now.
RemainingLife model_remaining_life(const Fleet& fleet, const Source& source, const WearRecord* record,
                                   const BoundOptions& options);

}  // namespace fewread::health
