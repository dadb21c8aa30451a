// The resistive memory of the NeuRRAM chip (Wan et al., 2022). data/rram.yaml has the equations.
#include <cmath>

#include "chip/devices/forms.hpp"

namespace fewread::chip {
namespace {

/// A device wanders from its target, by independent steps whose sum has the measured spread at each time.
class RramLaw final : public DeviceLaw {
 public:
  RramLaw(const std::string& builtin, const std::string& own) {
    name = "RRAM";
    DeviceConstants all{{"conductance.g_min", {&g_min, 0, 1e6, kMicrosiemens}},
                        {"conductance.g_max", {&g_max, 1e-6, 1e6, kMicrosiemens}},
                        {"conductance.reference", {&reference_, 1e-6, 1e6, kMicrosiemens}},
                        {"tails", {&tails_, 0, 0.25}}};
    constexpr std::array kNames{"spread.first", "spread.second", "spread.third"};
    for (size_t n = 0; n < spreads_.size(); ++n) {
      all[std::string(kNames.at(n)) + ".time"] = {&spreads_.at(n).time, 1e-9, 1e12, kTimeUnits};
      add_polynomial(all, kNames.at(n), spreads_.at(n).coefficients, kMicrosiemens);
    }
    read_device_file(builtin, builtin, all);
    if (!own.empty()) read_device_file(own, builtin, all);
    require_below(g_min < g_max, own, "conductance.g_min", "g_max");
    require_below(spreads_[0].time < spreads_[1].time, own, "spread.first.time", "spread.second.time");
    require_below(spreads_[1].time < spreads_[2].time, own, "spread.second.time", "spread.third.time");
    first_read = spreads_[0].time;
    measured_until = spreads_[2].time;
  }

  void program(In targets, In z, Out programmed) const override {
    for (size_t j = 0; j < targets.size(); ++j) programmed[j] = value(targets[j], spread(0, targets[j]), z[j]);
  }

  /// The variance is linear in the logarithm of time between two measurements, and stays as it was at the last.
  void drift(const Written& devices, double age, Out held) const override {
    const size_t from = age > spreads_[1].time ? 1 : 0;
    const double start = spreads_.at(from).time;
    const auto share =
        static_cast<float>(std::clamp(std::log(age / start) / std::log(spreads_.at(from + 1).time / start), 0.0, 1.0));
    for (size_t j = 0; j < held.size(); ++j) {
      const float target = devices.targets[j];
      const float first = spread(0, target);
      const float before = spread(from, target);
      const float after = spread(from + 1, target);
      const float now = std::sqrt(before * before + share * (after * after - before * before));
      const float kept = now > first ? first / now : 1;
      const float z = kept * devices.z_programming[j] + std::sqrt(1 - kept * kept) * devices.z_drift[j];
      held[j] = devices.programmed[j] + value(target, now, z) - value(target, first, devices.z_programming[j]);
    }
  }

 private:
  struct Spread {
    double time = 0;
    std::array<float, 5> coefficients{};
  };

  float spread(size_t n, float target) const {
    return std::abs(polynomial(spreads_[n].coefficients, std::min(target / reference_, 1.0F)));
  }

  /// Tukey's transform z exp(h z^2 / 2) lengthens the tails, and its variance is (1 - 2h)^-1.5.
  float value(float target, float spread, float z) const {
    if (tails_ > 0) z *= std::exp(tails_ * z * z / 2) * std::pow(1 - 2 * tails_, 0.75F);
    return std::max(target + spread * z, 0.0F);
  }

  float reference_ = 0;
  float tails_ = 0;
  std::array<Spread, 3> spreads_;
};

}  // namespace

DeviceKind rram_kind() { return device_kind<RramLaw>("rram", "rram.yaml"); }

}  // namespace fewread::chip
