#pragma once

#include "health/screen/screen.hpp"

namespace fewread::health {

/// `screen tile`.
ScreenProbe tile_probe();

}  // namespace fewread::health
