// The forms of fit that several laws use.
#pragma once

#include <algorithm>
#include <array>

#include "chip/device_file.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {

/// clip(offset + slope ln r, low, high), where r is a device's conductance over a reference.
struct LogLaw {
  float offset = 0;
  float slope = 0;
  float low = 0;
  float high = 0;

  float operator()(float log_ratio) const { return std::min(std::max(offset + slope * log_ratio, low), high); }
  void add_to(DeviceConstants& all, const std::string& path) {
    all.insert({{path + ".offset", {&offset, -1, 1}},
                {path + ".slope", {&slope, -1, 1}},
                {path + ".low", {&low, 0, 1}},
                {path + ".high", {&high, 0, 1}}});
  }
};

inline void log_ratios(DeviceLaw::In conductances, float reference, DeviceLaw::Out logs) {
  constexpr float kLeastRatio = 1e-7F;
  for (size_t j = 0; j < logs.size(); ++j) logs[j] = std::max(conductances[j] / reference, kLeastRatio);
  log_in_place(logs);
}

/// c0 + c1 r + c2 r^2 + ...
template <size_t kTerms>
float polynomial(const std::array<float, kTerms>& coefficients, float r) {
  float sum = 0;
#pragma GCC unroll 8
  for (size_t n = 1; n <= kTerms; ++n) sum = sum * r + coefficients[kTerms - n];
  return sum;
}

/// How 1/f noise grows with the time since programming.
inline float flicker_growth(double age, double first_read, double read_time) {
  return static_cast<float>(std::sqrt(std::log((age + first_read + read_time) / (2 * read_time))));
}

}  // namespace fewread::chip
