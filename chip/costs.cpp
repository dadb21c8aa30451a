#include "chip/costs.hpp"

namespace fewread::chip {

Columns CheckCost::columns(const std::string& prefix) {
  return {{prefix + "tile_seconds", ColumnType::Real, "time to read one tile for one check"},
          {prefix + "chip_seconds", ColumnType::Real, "time to read every tile, --tiles-at-once together"},
          {prefix + "chip_joules", ColumnType::Real, "energy of the reads of every tile for one check"},
          {prefix + "throughput_lost", ColumnType::Real, "the chip's time for a check over --check-interval"}};
}

CheckCost Costs::of(Both<double> phases, double interval) const {
  CheckCost cost;
  for (const Direction direction : kDirections) {
    cost.tile_seconds += phases[direction] * seconds[direction];
    cost.chip_joules += phases[direction] * joules[direction] * tiles;
  }
  cost.chip_seconds = cost.tile_seconds * std::ceil(1.0 * tiles / tiles_at_once.value_or(tiles));
  cost.throughput_lost = interval > 0 ? cost.chip_seconds / interval : NAN;
  return cost;
}

}  // namespace fewread::chip
