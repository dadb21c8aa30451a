#include "chip/costs.hpp"

namespace fewread::chip {

Columns CheckCost::columns(const std::string& prefix) {
  return {
      {prefix + "tile_seconds", ColumnType::Real, "time of one tile's check, with any priced writes and operations"},
      {prefix + "chip_seconds", ColumnType::Real, "the same for every tile, --tiles-at-once together"},
      {prefix + "chip_joules", ColumnType::Real, "the energy of that for every tile"},
      {prefix + "throughput_lost", ColumnType::Real, "the chip's time for a check over --check-interval"}};
}

CheckCost Costs::of(Both<double> phases, double interval, double writes, double operations) const {
  CheckCost cost{.tile_seconds = operations * operation_seconds + (writes > 0 ? writes * write_seconds : 0),
                 .chip_joules = tiles * (operations * operation_joules + (writes > 0 ? writes * write_joules : 0))};
  for (const Direction direction : kDirections) {
    cost.tile_seconds += phases[direction] * seconds[direction];
    cost.chip_joules += phases[direction] * joules[direction] * tiles;
  }
  cost.chip_seconds = cost.tile_seconds * std::ceil(1.0 * tiles / tiles_at_once.value_or(tiles));
  cost.throughput_lost = interval > 0 ? cost.chip_seconds / interval : NAN;
  return cost;
}

double Costs::in_phases(Both<double> phases, double writes, double operations) const {
  const double beyond = joules.forward > 0 ? (writes * write_joules + operations * operation_joules) / joules.forward
                        : seconds.forward > 0
                            ? (writes * write_seconds + operations * operation_seconds) / seconds.forward
                            : writes;
  return phases.forward + phases.transposed + beyond;
}

}  // namespace fewread::chip
