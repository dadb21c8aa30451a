// The quantiles of core/statistics.hpp, apart because Boost.Math is slow to compile.
#include <algorithm>
#include <array>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

#include "core/statistics.hpp"

namespace fewread {
namespace {

/// Decoders ask for a threshold at every instance, and long doubles would make that slow.
constexpr boost::math::policies::policy<boost::math::policies::promote_double<false>> kInDoubles;

}  // namespace

double normal_below(double z) { return z > 8.5 ? 1 : std::erfc(-z / std::numbers::sqrt2) / 2; }

double rough_normal_below(double z) {
  constexpr int kReach = 5;
  constexpr int kStepsInUnit = 64;
  static const auto table = [] {
    std::array<double, 2 * kReach * kStepsInUnit + 2> shares{};
    for (size_t step = 0; step < shares.size(); ++step)
      shares.at(step) = normal_below(static_cast<double>(step) / kStepsInUnit - kReach);
    return shares;
  }();
  if (!(std::abs(z) < kReach)) return std::isnan(z) ? z : z > 0 ? 1 : 0;
  const double place = (z + kReach) * kStepsInUnit;
  const auto step = static_cast<size_t>(place);
  return table[step] + (place - static_cast<double>(step)) * (table[step + 1] - table[step]);
}

double normal_density(double value, double variance) {
  return std::exp(-value * value / (2 * variance)) / std::sqrt(2 * std::numbers::pi * variance);
}

double two_sided_threshold(double probability) {
  return std::numbers::sqrt2 * boost::math::erfc_inv(std::min(probability, 1.0), kInDoubles);
}

double chi_square_threshold(double degrees_of_freedom, double probability) {
  return 2 * boost::math::gamma_q_inv(degrees_of_freedom / 2, std::min(probability, 1.0), kInDoubles);
}

double student_quantile(double degrees_of_freedom, double confidence) {
  const double share = boost::math::ibeta_inv(0.5, degrees_of_freedom / 2, confidence, kInDoubles);
  return std::sqrt(degrees_of_freedom * share / (1 - share));
}

double binomial_sum_upper_bound(Count first, Count second, double confidence) {
  // The quantile of the sum of the two bounds, each at a uniformly random confidence. Every step of that confidence
  // takes its upper end, so that the grid errs on the safe side.
  constexpr int kSteps = 2000;
  const auto bounds_of = [](Count count) {
    std::vector<double> bounds;
    for (int step = 1; step < kSteps; ++step)
      bounds.push_back(binomial_upper_bound(count.events, count.trials, 1.0 * step / kSteps));
    return bounds;
  };
  const std::vector<double> a = bounds_of(first);
  const std::vector<double> b = bounds_of(second);
  double low = 0;
  double high = 1;
  for (int halving = 0; halving < 40; ++halving) {
    const double middle = (low + high) / 2;
    double below = 0;
    for (const double own : a) below += static_cast<double>(std::ranges::upper_bound(b, middle - own) - b.begin());
    (below >= confidence * kSteps * kSteps ? high : low) = middle;
  }
  return high;
}

double binomial_upper_bound(double events, double trials, double confidence) {
  return events >= trials ? 1 : boost::math::ibeta_inv(events + 1, trials - events, confidence, kInDoubles);
}

}  // namespace fewread
