#include "chip/devices.hpp"

#include <algorithm>

namespace fewread::chip {

void Devices::hold(DeviceLaw::In targets, DeviceLaw::In z_programming, DeviceLaw::In z_drift, double age,
                   DeviceLaw::Out programmed, DeviceLaw::Out held) const {
  if (programming_error) {
    law->program(targets, z_programming, programmed);
  } else {
    std::ranges::copy(targets, programmed.begin());
  }
  if (drift_by(age)) {
    law->drift(targets, programmed, z_drift, age, held);
  } else {
    std::ranges::copy(programmed, held.begin());
  }
  if (!clamp) return;
  const float low = law->g_min;
  const float high = law->g_max;
  for (float& g : held) g = std::min(std::max(g, low), high);
}

}  // namespace fewread::chip
