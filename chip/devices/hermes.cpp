// The phase-change memory of IBM's HERMES chip (Le Gallo et al., 2023). data/hermes-pcm.yaml has the equations.
#include <cmath>

#include "chip/devices/forms.hpp"

namespace fewread::chip {
namespace {

/// A LogLaw below the knee, and a cubic from there up.
struct TwoBranches {
  float knee = 0;
  LogLaw below;
  std::array<float, 4> above{};

  float operator()(float r, float log_r) const {
    const float low = below(log_r);
    const float high = polynomial(above, r);
    return r < knee ? low : high;
  }
  void add_to(DeviceConstants& all, const std::string& path) {
    all[path + ".knee"] = {&knee, 0, 1};
    below.add_to(all, path + ".below");
    add_polynomial(all, path + ".above", above);
  }
};

class HermesLaw final : public DeviceLaw {
 public:
  HermesLaw(const std::string& builtin, const std::string& own) {
    name = "HERMES PCM";
    flickers = true;
    Temperatures temperatures;
    DeviceConstants all{{"conductance.g_min", {&g_min, 0, 1e6, kMicrosiemens}},
                        {"conductance.g_max", {&g_max, 1e-6, 1e6, kMicrosiemens}},
                        {"conductance.reference", {&reference_, 1e-6, 1e6, kMicrosiemens}},
                        {"drift.first_read", {&first_read, 1e-12, 1e9, kTimeUnits}},
                        {"flicker_noise.read_time", {&read_time_, 1e-12, 1e9, kTimeUnits}}};
    add_polynomial(all, "programming_error", programming_, kMicrosiemens);
    exponent_mean_.add_to(all, "drift.mean");
    exponent_spread_.add_to(all, "drift.spread");
    flicker_.add_to(all, "flicker_noise");
    temperatures.add_to(all);
    read_device_file(builtin, builtin, all);
    if (!own.empty()) read_device_file(own, builtin, all);
    require_below(g_min < g_max, own, "conductance.g_min", "g_max");
    require_below(read_time_ < first_read, own, "flicker_noise.read_time", "drift.first_read");
    warming = temperatures.warming();
  }

  void program(In targets, In z, Out programmed) const override {
    const std::array<float, 4> spread = programming_;
    const float reference = reference_;
    for (size_t j = 0; j < targets.size(); ++j)
      programmed[j] = std::max(targets[j] + polynomial(spread, std::min(targets[j] / reference, 1.0F)) * z[j], 0.0F);
  }

  void drift(const Written& devices, double age, Out held) const override {
    const auto [targets, programmed, z_programming, z] = devices;
    const auto log_time = static_cast<float>(std::log1p(age / first_read));
    const TwoBranches mean = exponent_mean_;
    const TwoBranches spread = exponent_spread_;
    const float reference = reference_;
    log_ratios(targets, reference, held);
    for (size_t j = 0; j < held.size(); ++j) {
      const float r = std::min(targets[j] / reference, 1.0F);
      held[j] = -log_time * std::abs(mean(r, held[j]) + spread(r, held[j]) * z[j]);
    }
    exp_in_place(held);
    for (size_t j = 0; j < held.size(); ++j) held[j] *= programmed[j];
  }

  void flicker(In programmed, double age, Out shares) const override {
    const float growth = flicker_growth(age, first_read, read_time_);
    const TwoBranches level = flicker_;
    const float reference = reference_;
    log_ratios(programmed, reference, shares);
    for (size_t j = 0; j < shares.size(); ++j) shares[j] = growth * level(programmed[j] / reference, shares[j]);
  }

 private:
  float reference_ = 0;
  std::array<float, 4> programming_{};
  TwoBranches exponent_mean_;
  TwoBranches exponent_spread_;
  TwoBranches flicker_;
  double read_time_ = 0;
};

}  // namespace

DeviceKind hermes_kind() { return device_kind<HermesLaw>("hermes", "hermes-pcm.yaml"); }

}  // namespace fewread::chip
