#pragma once

#include <vector>

#include "chip/chip.hpp"
#include "drift/corrector.hpp"

namespace fewread::api {

/// The device laws, fault patterns and drift corrections that a caller wrote.
struct OwnParts {
  std::vector<chip::DeviceKind> devices;
  std::vector<chip::OwnFaults> patterns;
  std::vector<drift::DriftMethod> corrections;
};

/// While it lives, the verbs that this thread makes and calls offer these parts beside the built-in ones. Refuses a
/// name that is taken.
class Offering {
 public:
  explicit Offering(OwnParts parts);
  Offering(const Offering&) = delete;
  Offering& operator=(const Offering&) = delete;
  ~Offering();

 private:
  OwnParts parts_;
  const OwnParts* before_;
};

const OwnParts& own_parts();
/// The built-in ones and the caller's.
std::vector<chip::DeviceKind> offered_devices();
/// The values of --fault-pattern: those of chip::FaultPattern in its order, and then the caller's.
std::vector<std::string> offered_patterns();

}  // namespace fewread::api
