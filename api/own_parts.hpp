#pragma once

#include <vector>

#include "chip/chip.hpp"
#include "drift/corrector.hpp"
#include "studies/network/network.hpp"

namespace fewread::api {

/// A model with the data that it is scored on, as the options name them.
struct ReadyTask {
  std::string model, task, data, analog;
  int samples = 0;  ///< 0 for the task's own number

  auto operator<=>(const ReadyTask&) const = default;
};

/// The device laws, fault patterns and drift corrections that a caller wrote, and its networks.
struct OwnParts {
  std::vector<chip::DeviceKind> devices;
  std::vector<chip::OwnFaults> patterns;
  std::vector<drift::DriftMethod> corrections;
  std::shared_ptr<const studies::Network> network;
  std::function<std::shared_ptr<const studies::Network>(const ReadyTask&)> load_task;  ///< only Python has one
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
