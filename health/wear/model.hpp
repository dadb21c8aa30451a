// Wear as a process with independent increments, on the clock t^q.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "health/wear/fleet.hpp"

namespace fewread::health {

enum class WearProcess : std::uint8_t { Gamma, InverseGaussian, GammaRandom };

/// gamma, inverse-gaussian and gamma-random, in the enumeration's order.
const std::vector<std::string>& wear_process_names();
WearProcess wear_process_named(std::string_view name);

/// The wear over a stretch h of the clock is
///   Gamma            gamma with shape a h and rate b;
///   InverseGaussian  inverse Gaussian with mean theta h and shape eta (theta h)^2;
///   GammaRandom      as Gamma, and each unit draws its b from a gamma with shape r and rate s.
/// A counter moves by a Poisson number of steps whose mean is that wear. Its random b is such that b step / (1 + b
/// step) is Beta(r, s / step), so in both cases a history changes r to r + a age^q, and s to s + wear.
struct WearModel {
  WearProcess process = WearProcess::GammaRandom;
  bool curved = false;
  double step = 0;  ///< of a counter; 0 for continuous wear
  double a = 0, b = 0, theta = 0, eta = 0, r = 0, s = 0;
  double q = 1;

  std::string name() const { return wear_process_names()[static_cast<size_t>(process)]; }
  /// "density", or for a counter the law of its counts, such as "negative-binomial".
  std::string likelihood() const;
  /// Those that the process has, by the names above.
  std::vector<std::pair<std::string, double>> parameters() const;

  /// The chance that a unit in `state` gains at least `more` wear within `time`.
  double chance_of_gaining(double more, double time, WearState state = {}) const;
  /// A typical unit's wear for each unit of the clock.
  double typical_rate(WearState state = {}) const;
};

}  // namespace fewread::health
