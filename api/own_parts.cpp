#include "api/own_parts.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace fewread::api {
namespace {

const OwnParts*& offered_now() {
  static const OwnParts none;
  static thread_local const OwnParts* parts = &none;
  return parts;
}

}  // namespace

Offering::Offering(OwnParts parts) : parts_(std::move(parts)), before_(offered_now()) {
  auto taken = joined<std::string>({{"ideal", "none", "programmed"},
                                    offered_patterns(),
                                    each<std::string>(offered_devices(), &chip::DeviceKind::name),
                                    each<std::string>(drift::drift_methods(), &drift::DriftMethod::name)});
  for (const std::string& name : joined({each<std::string>(parts_.devices, &chip::DeviceKind::name),
                                         each<std::string>(parts_.patterns, &chip::OwnFaults::name),
                                         each<std::string>(parts_.corrections, &drift::DriftMethod::name)})) {
    if (std::ranges::count(taken, name) > 0) refuse("the name {} is taken. Give your class another.", excerpt(name));
    taken.push_back(name);
  }
  offered_now() = &parts_;
}

Offering::~Offering() { offered_now() = before_; }

const OwnParts& own_parts() { return *offered_now(); }

std::vector<chip::DeviceKind> offered_devices() { return joined({chip::device_kinds(), own_parts().devices}); }

std::vector<std::string> offered_patterns() {
  return joined<std::string>(
      {{"random", "clustered", "rows", "columns"}, each<std::string>(own_parts().patterns, &chip::OwnFaults::name)});
}

}  // namespace fewread::api
