// The screen of one tile: reads against the noise bound, then localization where they cross it.
#pragma once

#include "health/screen/ocp_writer.hpp"
#include "health/screen/tile/tile_under_test.hpp"

namespace fewread::health {

struct TileScreenPlan {
  std::optional<int> reads;        ///< in a round: a power of two, or as many as the tile needs
  double false_alarm_rate = 1e-3;  ///< of the whole run
  int inject = 0;
  double duration = 0;  ///< in seconds
  std::uint64_t seed = 1;
};

/// Writes one step.
void screen_tile(TileUnderTest& tile, const TileScreenPlan& plan, OcpWriter& stream);

}  // namespace fewread::health
