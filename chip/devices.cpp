#include "chip/devices.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/quantities.hpp"

namespace fewread::chip {

void Devices::hold(DeviceLaw::In targets, DeviceLaw::In z_programming, DeviceLaw::In z_drift, double age,
                   DeviceLaw::Out programmed, DeviceLaw::Out held) const {
  if (programming_error) {
    law->program(targets, z_programming, programmed);
  } else {
    std::ranges::copy(targets, programmed.begin());
  }
  if (drift_by(age)) {
    if (age > law->oldest) {
      refuse(
          "{} was measured for {} after programming, which says too little of an age of {}. Give an age up to {:.3g} "
          "s, or measure for longer.",
          own_file, format_duration(law->measured_until), format_duration(age), law->oldest);
    }
    law->drift({targets, programmed, z_programming, z_drift}, age, held);
  } else {
    std::ranges::copy(programmed, held.begin());
  }
  const float low = clamp && law->clamps ? law->g_min : 0;
  const float high = clamp && law->clamps ? law->g_max : INFINITY;
  for (float& g : held) g = std::min(std::max(g, low), high);
}

}  // namespace fewread::chip
