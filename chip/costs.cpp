#include "chip/costs.hpp"

namespace fewread::chip {

Columns CheckCost::columns(const std::string& prefix) {
  return {{prefix + "tile_seconds", ColumnType::Real, "time to read and write one tile for one check"},
          {prefix + "chip_seconds", ColumnType::Real, "the same for every tile, --tiles-at-once together"},
          {prefix + "chip_joules", ColumnType::Real, "energy of the reads and writes of every tile for one check"},
          {prefix + "throughput_lost", ColumnType::Real, "the chip's time for a check over --check-interval"}};
}

CheckCost Costs::of(Both<double> phases, double interval, double writes) const {
  CheckCost cost;
  if (writes > 0) cost = {.tile_seconds = writes * write_seconds, .chip_joules = writes * write_joules * tiles};
  for (const Direction direction : kDirections) {
    cost.tile_seconds += phases[direction] * seconds[direction];
    cost.chip_joules += phases[direction] * joules[direction] * tiles;
  }
  cost.chip_seconds = cost.tile_seconds * std::ceil(1.0 * tiles / tiles_at_once.value_or(tiles));
  cost.throughput_lost = interval > 0 ? cost.chip_seconds / interval : NAN;
  return cost;
}

double Costs::in_phases(Both<double> phases, double writes) const {
  const double by_energy = write_joules / joules.forward;
  const double by_time = write_seconds / seconds.forward;
  return phases.forward + phases.transposed + writes * (by_energy > 0 ? by_energy : by_time > 0 ? by_time : 1);
}

}  // namespace fewread::chip
