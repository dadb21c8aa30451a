#include "chip/device_law.hpp"

namespace fewread::chip {

// Each is defined in the file of its name in chip/devices/.
DeviceKind pcm_kind();

const std::vector<DeviceKind>& device_kinds() {
  static const std::vector<DeviceKind> kinds{pcm_kind()};
  return kinds;
}

}  // namespace fewread::chip
