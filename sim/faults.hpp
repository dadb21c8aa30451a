#pragma once

#include <vector>

#include "chip/chip.hpp"
#include "core/random.hpp"

namespace fewread::sim {

struct Fault {
  Cell cell;
  chip::StuckDevice device;
  float deviation = 0;  ///< from what the cell would hold if healthy; set by the tile
};

/// Faults in different cells: `count` of them, or every cell of `count` lines.
std::vector<Fault> draw_faults(Shape shape, const chip::CellLayout& layout, int count, Stream stream,
                               const chip::FaultModel& model = {});

}  // namespace fewread::sim
