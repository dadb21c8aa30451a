#pragma once

#include "io/svg.hpp"
#include "report/chart.hpp"

namespace fewread::report {

/// Draws the panel's `heat` in the box. All the panels share one scale of colour, from light to dark.
void draw_heat_map(io::Svg& svg, const Panel& panel, io::Box box, const std::vector<Panel>& all);

}  // namespace fewread::report
