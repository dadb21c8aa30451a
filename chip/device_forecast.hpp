#pragma once

#include <optional>
#include <vector>

#include "chip/devices.hpp"

namespace fewread::chip {

/// What is expected of the devices of one target, in uS.
struct Expectation {
  double mean = 0;        ///< less the target, which interpolates exactly where nothing moves
  double change = 0;      ///< of the mean since the earlier age; 0 without one
  double variance = 0;    ///< of a device, or of its change since the earlier age
  double unforeseen = 0;  ///< the variance that is left once the device's earlier value is known
  double tails = 0;       ///< the variance of a normal law whose tails cover that one's, where it is asked for
};

/// What a device law expects of every target at one age. The copies of a Devices remember those that they have made.
class DeviceForecast {
 public:
  /// Of the table over targets. It is even in the square root of the target, since the laws bend most near g_min.
  static constexpr int kIntervals = 96;

  /// The devices must have a law.
  DeviceForecast(const Devices& devices, double age, std::optional<double> earlier_age = {}, bool with_tails = false);

  /// For a target that lies `above` g_min.
  float operator()(float above, double Expectation::* part) const {
    const float place = std::sqrt(above / range_) * kIntervals;
    const int i = std::min(static_cast<int>(place), kIntervals - 1);
    const Expectation* ends = &(*table_)[i];
    return static_cast<float>(ends[0].*part + (double{place} - i) * (ends[1].*part - ends[0].*part));
  }

 private:
  float range_;
  std::shared_ptr<const std::vector<Expectation>> table_;
};

}  // namespace fewread::chip
