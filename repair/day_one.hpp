#pragma once

#include <map>

#include "chip/blueprint.hpp"
#include "core/writer.hpp"

namespace fewread::repair {

/// Stuck devices by their cells. A rail is as it was measured.
using StuckDevices = std::map<Cell, StuckMode>;

/// Writes every device off and reads the tile in full, and then the same with every device on. A stuck device shows in
/// one of the two, even where the weights would hide it. The tile is left on.
StuckDevices map_stuck_devices(Reader& reader, Writer& writer, const chip::Blueprint& believed);

}  // namespace fewread::repair
