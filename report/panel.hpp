// Draws one panel of a chart.
#pragma once

#include <vector>

#include "report/chart.hpp"
#include "report/heading.hpp"

namespace fewread::report {

/// The room that the y axis's labels need, for the widest of these panels.
double left_margin_of(const std::vector<Panel>& panels);

/// Fills `cell`. `symbols` holds one for each curve's label.
void draw_panel(io::Svg& svg, const Panel& panel, io::Box cell, double left_margin, const std::vector<Symbol>& symbols);

}  // namespace fewread::report
