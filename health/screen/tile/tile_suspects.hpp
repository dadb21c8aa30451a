// From reads that crossed their bound to the cells that are stuck.
#pragma once

#include "health/screen/tile/tile_under_test.hpp"

namespace fewread::health {

/// A decoder names suspects. Their lines, and those of each crossed sum that they leave unexplained, are then read
/// apart, and a cell is reported only if it crosses a healthy cell's bound. The other suspects are left as `doubtful`.
/// Against stored reads no new probe can be applied, so the decoder's word stands.
FaultMap locate_after_alarm(TileUnderTest& tile, const BoundTest& alarm, double false_alarm_rate, Stream stream);

}  // namespace fewread::health
