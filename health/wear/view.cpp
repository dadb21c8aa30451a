#include "health/wear/view.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace fewread::health {

report::Chart chart_wear(const WearTrajectory& trajectory, const WearFigure& figure) {
  const WearState now = trajectory.history.empty() ? WearState{} : trajectory.history.back();
  const double top = 1.25 * std::max(trajectory.threshold, now.wear);
  report::Panel panel{
      .title = fmt::format("Threshold {:.6g}", trajectory.threshold),
      .x = {.label = (figure.time_unit.empty() ? "time" : figure.time_unit) + " since the first reading", .min = 0},
      .y = {.label = "wear since the first reading", .min = 0, .max = top},
      .rule = trajectory.threshold};
  // A heavy tail can make the band's edge infinite, and the frame cuts it off anyway.
  std::vector<double> high = trajectory.high;
  for (double& wear : high) wear = std::min(wear, 100 * top);
  panel.curves.push_back({fmt::format("modeled: median and {:.6g}% band", 100 * trajectory.band), trajectory.age,
                          trajectory.median, trajectory.low, high, true});
  if (figure.bound) {
    const double age = now.age + *figure.bound;
    panel.curves.push_back({.label = fmt::format("modeled: {:.6g}% conformal bound", 100 * figure.coverage),
                            .x = {age, age},
                            .y = {0, top},
                            .modeled = true});
  }
  if (!trajectory.history.empty()) {
    report::Curve& measured = panel.curves.emplace_back(report::Curve{.label = "measured"});
    for (const WearState reading : trajectory.history) {
      measured.x.push_back(reading.age);
      measured.y.push_back(reading.wear);
    }
  }
  return {"trajectory", figure.title, {panel}};
}

}  // namespace fewread::health
