// Fills memory with six patterns in turn, waits, and reads each back.
#pragma once

#include "health/screen/device.hpp"
#include "health/screen/screen.hpp"

namespace fewread::health {

struct MemoryPlan {
  size_t bytes = 0;     ///< whole pages
  double dwell = 2;     ///< seconds between writing and reading
  int inject = 0;       ///< words flipped in each pattern
  double duration = 0;  ///< seconds; whole rounds of the six patterns are run until they have passed
  std::uint64_t seed = 1;
};

/// One step.
void screen_memory(DigitalDevice& device, const MemoryPlan& plan, OcpWriter& stream);

ScreenProbe memory_probe();

}  // namespace fewread::health
