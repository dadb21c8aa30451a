// The statistical model of phase-change memory of Nandakumar et al. (2019) and Joshi et al. (2020).
#include <algorithm>
#include <cmath>

#include "chip/devices/forms.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {
namespace {

// The loops work on local copies of the constants, so that the compiler may vectorize them.
class PcmLaw final : public DeviceLaw {
 public:
  PcmLaw(const std::string& builtin, const std::string& own) {
    name = "PCM";
    read(builtin, builtin);
    if (!own.empty()) read(own, builtin);
    warming = temperatures_.warming();
    flickers = clamps = true;
  }

  /// As in AIHWKit, the programming error keeps its share of g_max.
  void set_range(float low, float high) override {
    for (float& coefficient : programming_) coefficient *= high / g_max;
    DeviceLaw::set_range(low, high);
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
  void drift(const Written& devices, double age, Out held) const override {
    const auto [targets, programmed, z_programming, z] = devices;
    const auto log_time = static_cast<float>(std::log1p(age / first_read));
    const LogLaw mean = exponent_mean_;
    const LogLaw spread = exponent_spread_;
    log_ratios(targets, g_max, held);
    for (size_t j = 0; j < held.size(); ++j) held[j] = -log_time * std::abs(mean(held[j]) + spread(held[j]) * z[j]);
    exp_in_place(held);
    for (size_t j = 0; j < held.size(); ++j) held[j] *= programmed[j];
  }

  /// min(most, scale / max((g0 / g_max)^power, floor)) sqrt(ln((age + first_read + read_time) / (2 read_time))).
  void flicker(In programmed, double age, Out shares) const override {
    const float growth = flicker_growth(age, first_read, read_time_);
    const auto [scale, power, floor, most] = flicker_;
    log_ratios(programmed, g_max, shares);
    for (float& value : shares) value *= power;
    exp_in_place(shares);
    for (float& value : shares) value = std::max(value, floor);
    for (float& value : shares) value = std::min(scale / value, most);
    for (float& value : shares) value *= growth;
  }

 private:
  DeviceConstants constants() {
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
                        {"flicker_noise.most", {&flicker_.most, 0, 10}}};
    temperatures_.add_to(all);
    exponent_mean_.add_to(all, "drift.mean");
    exponent_spread_.add_to(all, "drift.spread");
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
  Temperatures temperatures_;
};

}  // namespace

DeviceKind pcm_kind() { return device_kind<PcmLaw>("pcm", "pcm.yaml"); }

}  // namespace fewread::chip
