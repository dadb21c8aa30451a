#include "chip/device_law.hpp"

namespace fewread::chip {

// Each is defined in the file of its name in chip/devices/.
DeviceKind pcm_kind();
DeviceKind hermes_kind();
DeviceKind rram_kind();
DeviceKind table_kind();

const std::vector<DeviceKind>& device_kinds() {
  static const std::vector<DeviceKind> kinds{pcm_kind(), hermes_kind(), rram_kind(), table_kind()};
  return kinds;
}

}  // namespace fewread::chip
