// The statistical model of phase-change memory of Nandakumar et al. (2019) and Joshi et al. (2020).
#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "chip/device_file.hpp"
#include "chip/device_law.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {
namespace {

/// clip(offset + slope ln r, low, high), where r is a device's target over g_max.
struct LogLaw {
  float offset = 0;
  float slope = 0;
  float low = 0;
  float high = 0;

  float operator()(float log_ratio) const { return std::min(std::max(offset + slope * log_ratio, low), high); }
};

// The loops work on local copies of the constants, so that the compiler may vectorize them.
class PcmLaw final : public DeviceLaw {
 public:
  PcmLaw(const std::string& builtin, const std::string& own) {
    name = "PCM";
    read(builtin, builtin);
    if (!own.empty()) read(own, builtin);
    constexpr double kBoltzmannEv = 8.617333262e-5;
    warming = {std::exp(activation_ev_ / kBoltzmannEv * (1 / reference_kelvin_ - 1 / hot_kelvin_)),
               gain_per_kelvin_ * rise_kelvin_};
  }

  /// g0 = max(0, target + (a + b r + c r^2) z).
  void program(In targets, In z, Out programmed) const override {
    const auto [a, b, c] = programming_;
    const float most = g_max;
    for (size_t j = 0; j < targets.size(); ++j) {
      const float r = targets[j] / most;
      programmed[j] = std::max(targets[j] + (a + r * (b + r * c)) * z[j], 0.0F);
    }
  }

  /// g = g0 (1 + age / first_read)^-nu, with nu = |mean(r) + spread(r) z|.
  void drift(In targets, In programmed, In z, double age, Out held) const override {
    const auto log_time = static_cast<float>(std::log1p(age / first_read));
    const LogLaw mean = exponent_mean_;
    const LogLaw spread = exponent_spread_;
    log_ratios(targets, held);
    for (size_t j = 0; j < held.size(); ++j) held[j] = -log_time * std::abs(mean(held[j]) + spread(held[j]) * z[j]);
    exp_in_place(held);
    for (size_t j = 0; j < held.size(); ++j) held[j] *= programmed[j];
  }

  /// min(most, scale / max((g0 / g_max)^power, floor)) sqrt(ln((age + first_read + read_time) / (2 read_time))).
  void flicker(In programmed, double age, Out shares) const override {
    const auto growth = static_cast<float>(std::sqrt(std::log((age + first_read + read_time_) / (2 * read_time_))));
    const auto [scale, power, floor, most] = flicker_;
    log_ratios(programmed, shares);
    for (float& value : shares) value *= power;
    exp_in_place(shares);
    for (float& value : shares) value = std::max(value, floor);
    for (float& value : shares) value = std::min(scale / value, most);
    for (float& value : shares) value *= growth;
  }

 private:
  void log_ratios(In conductances, Out logs) const {
    constexpr float kLeastRatio = 1e-7F;
    const float most = g_max;
    for (size_t j = 0; j < logs.size(); ++j) logs[j] = std::max(conductances[j] / most, kLeastRatio);
    log_in_place(logs);
  }

  DeviceConstants constants() {
    static constexpr std::array<PhysicalUnit, 1> kKelvin{{{"K"}}};
    static constexpr std::array<PhysicalUnit, 1> kPerKelvin{{{"/K"}}};
    static constexpr std::array<PhysicalUnit, 2> kElectronvolts{{{"meV", 1e-3}, {"eV"}}};
    DeviceConstants all{{"conductance.g_min", {&g_min, 0, 1e6, kMicrosiemens}},
                        {"conductance.g_max", {&g_max, 1e-6, 1e6, kMicrosiemens}},
                        {"programming_error.constant", {programming_.data(), 0, 1e6, kMicrosiemens}},
                        {"programming_error.linear", {&programming_[1], -1e6, 1e6, kMicrosiemens}},
                        {"programming_error.quadratic", {&programming_[2], -1e6, 1e6, kMicrosiemens}},
                        {"drift.first_read", {&first_read, 1e-12, 1e9, kTimeUnits}},
                        {"flicker_noise.read_time", {&read_time_, 1e-12, 1e9, kTimeUnits}},
                        {"flicker_noise.scale", {&flicker_.scale, 0, 10}},
                        {"flicker_noise.power", {&flicker_.power, 0, 4}},
                        {"flicker_noise.floor", {&flicker_.floor, 1e-9, 1}},
                        {"flicker_noise.most", {&flicker_.most, 0, 10}},
                        {"temperature.activation_energy", {&activation_ev_, 0, 5, kElectronvolts}},
                        {"temperature.reference", {&reference_kelvin_, 100, 1000, kKelvin}},
                        {"temperature.operating", {&hot_kelvin_, 100, 1000, kKelvin}},
                        {"temperature.rise", {&rise_kelvin_, 0, 500, kKelvin}},
                        {"temperature.gain", {&gain_per_kelvin_, -0.1, 0.1, kPerKelvin}}};
    for (const auto& [part, law] : {std::pair("mean", &exponent_mean_), {"spread", &exponent_spread_}}) {
      const std::string path = fmt::format("drift.{}.", part);
      all[path + "offset"] = {&law->offset, -1, 1};
      all[path + "slope"] = {&law->slope, -1, 1};
      all[path + "low"] = {&law->low, 0, 1};
      all[path + "high"] = {&law->high, 0, 1};
    }
    return all;
  }

  void read(const std::string& file, const std::string& builtin) {
    const std::array<float, 3> error_before = programming_;
    const float most_before = g_max;
    read_device_file(file, builtin, constants());
    // As in AIHWKit, the built-in programming error keeps its share of g_max, also in an edited copy of its file.
    for (size_t power = 0; power < programming_.size() && most_before > 0; ++power) {
      if (programming_.at(power) == error_before.at(power)) programming_.at(power) *= g_max / most_before;
    }
    require_below(g_min < g_max, file, "conductance.g_min", "g_max");
    require_below(exponent_mean_.low <= exponent_mean_.high, file, "drift.mean.low", "or at high");
    require_below(exponent_spread_.low <= exponent_spread_.high, file, "drift.spread.low", "or at high");
    require_below(read_time_ < first_read, file, "flicker_noise.read_time", "drift.first_read");
  }

  std::array<float, 3> programming_{};
  LogLaw exponent_mean_;
  LogLaw exponent_spread_;
  struct {
    float scale = 0;
    float power = 0;
    float floor = 0;
    float most = 0;
  } flicker_;
  double read_time_ = 0;
  double activation_ev_ = 0;
  double reference_kelvin_ = 0;
  double hot_kelvin_ = 0;
  double rise_kelvin_ = 0;
  double gain_per_kelvin_ = 0;
};

}  // namespace

DeviceKind pcm_kind() { return device_kind<PcmLaw>("pcm", "pcm.yaml"); }

}  // namespace fewread::chip
