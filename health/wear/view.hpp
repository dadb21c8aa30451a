#pragma once

#include <optional>
#include <string>

#include "health/wear/projection.hpp"
#include "report/chart.hpp"

namespace fewread::health {

struct WearFigure {
  std::string title;
  std::optional<double> bound;  ///< the conformal bound on the time after the last reading
  double coverage = 0;          ///< of that bound
  std::string time_unit;
};

/// The readings as points, the modeled band, the threshold and the bound.
report::Chart chart_wear(const WearTrajectory& trajectory, const WearFigure& figure);

}  // namespace fewread::health
