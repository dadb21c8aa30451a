#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

namespace fewread::chip {

/// How a chip's temperature acts on its devices, under the scenario of that name.
struct Warming {
  double acceleration = 1;       ///< how many times faster time runs
  double gain_at_full_rise = 0;  ///< of the warmest cell, less 1
};

/// The physics of one kind of device, as functions of standard normal draws z. The simulator calls them on random
/// draws and the drift model on a grid, so both come from the same equations. Conductances are in uS, and ages in
/// seconds. Each function works on many devices at once.
class DeviceLaw {
 public:
  using In = std::span<const float>;
  using Out = std::span<float>;

  /// A device has the same draws at every age.
  struct Written {
    In targets;
    In programmed;
    In z_programming;
    In z_drift;
  };

  virtual ~DeviceLaw() = default;
  /// The conductances right after programming.
  virtual void program(In targets, In z, Out programmed) const = 0;
  /// The conductances at an age above 0.
  virtual void drift(const Written& devices, double age, Out held) const = 0;
  /// The standard deviation of the 1/f noise, as a share of the conductance that is held.
  virtual void flicker(In /*programmed*/, double /*age*/, Out shares) const { std::ranges::fill(shares, 0); }
  /// The part of its conductances that the weights use.
  virtual void set_range(float low, float high) { std::tie(g_min, g_max) = std::pair(low, high); }

  std::string name;  ///< as a sentence has it, such as "PCM"
  float g_min = 0;
  float g_max = 0;
  double first_read = 0;  ///< the time after programming at which drift starts
  Warming warming;
  bool flickers = false;
  bool clamps = false;               ///< to g_min .. g_max, unless that is turned off. Other laws say where devices go.
  double measured_until = INFINITY;  ///< later ages rest on an assumption
  double oldest = INFINITY;          ///< and ages beyond this one are refused
};

struct DeviceKind {
  std::string name;          ///< a value of --cell
  std::string builtin_file;  ///< in data/; empty for none
  /// From that file and then, if its path is not empty, from a user's file, which needs only the entries that differ.
  std::function<std::shared_ptr<DeviceLaw>(const std::string& builtin, const std::string& own)> read;
};

/// For a law whose constructor takes those two files.
template <typename Law>
DeviceKind device_kind(std::string name, std::string builtin_file) {
  return {std::move(name), std::move(builtin_file),
          [](const std::string& builtin, const std::string& own) -> std::shared_ptr<DeviceLaw> {
            return std::make_shared<Law>(builtin, own);
          }};
}

const std::vector<DeviceKind>& device_kinds();

}  // namespace fewread::chip
