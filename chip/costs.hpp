// What one check of every tile costs a chip in time, energy and throughput.
#pragma once

#include <cmath>
#include <optional>
#include "core/geometry.hpp"
#include "core/table.hpp"

namespace fewread::chip {

/// A figure is NaN where the options that it needs were not given.
struct CheckCost {
  /// Named with `prefix` in front.
  static Columns columns(const std::string& prefix = "");
  std::vector<Entry> entries() const { return {tile_seconds, chip_seconds, chip_joules, throughput_lost}; }

  double tile_seconds = 0;
  double chip_seconds = 0;
  double chip_joules = 0;
  double throughput_lost = 0;  ///< above 1 where a check outlasts the interval
};

struct Costs {
  Both<double> seconds{NAN, NAN};  ///< of one phase
  Both<double> joules{NAN, NAN};
  int tiles = 1;
  std::optional<int> tiles_at_once;  ///< none for all
  double write_seconds = NAN;        ///< of one device
  double write_joules = NAN;
  double operation_seconds = 0;  ///< of the controller
  double operation_joules = 0;

  /// The chip does no other work while any tile is being checked, and each tile that is read at once has a controller.
  /// The counts are those of one tile. `interval` is the time in seconds between two checks, or 0 where none is set.
  CheckCost of(Both<double> phases, double interval, double writes = 0, double operations = 0) const;
  /// One price for all, in forward phases: by energy, or else by time, or else with a write as one phase.
  double in_phases(Both<double> phases, double writes, double operations = 0) const;
  /// The chance that an event of this chance on each tile, independently, befalls at least one.
  double on_any_tile(double chance) const { return chance == 0 ? 0 : -std::expm1(tiles * std::log1p(-chance)); }
};

}  // namespace fewread::chip
