#include "health/wear/laws.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

#include "core/statistics.hpp"

namespace fewread::health {
namespace {

namespace policies = boost::math::policies;
using InDoubles = policies::policy<policies::promote_double<false>, policies::overflow_error<policies::ignore_error>>;

/// Past this shape the cube root of a gamma is normal to 1e-8 (Wilson and Hilferty), and the series converge slowly.
constexpr double kNormalShape = 1e6;

/// The chance of `count` or more, from the logarithm of the first mass and the ratio of each mass to the one before.
template <typename Ratio>
double tail_by_ratios(double log_first, double count, Ratio ratio) {
  constexpr double kRescale = 1e100;
  double mass = 1;
  double below = 1;
  for (int k = 1; k < count; ++k) {
    below += mass *= ratio(k);
    if (below < kRescale) continue;
    log_first += std::log(below);
    mass /= below;
    below = 1;
  }
  return std::clamp(-std::expm1(log_first + std::log(below)), 0.0, 1.0);
}

/// The mass at k is exp(log_zero) drift^k / k! K(k - 1/2, z) / K(1/2, z), with K the modified Bessel function.
struct BesselCounts {
  BesselCounts(double mean, double dispersion) {
    const double root = std::sqrt(1 + 2 * dispersion);
    log_zero = -2 * mean / (1 + root);
    drift = mean / root;
    z = mean * root / dispersion;
  }

  /// The mass at k over that at k - 1; call it for k = 1, 2, ... in turn.
  double ratio(int k) {
    if (k > 1) bessel_ratio = 1 / bessel_ratio + (2 * k - 3) / z;
    return drift * bessel_ratio / k;
  }

  double log_zero, drift, z;
  double bessel_ratio = 1;
};

}  // namespace

double log_gamma(double x) { return boost::math::lgamma(x, InDoubles()); }

double log_rising(double a, double x) {
  if (x == 0) return 0;
  if (a < 100) return log_gamma(a + x) - log_gamma(a);
  const auto stirling = [](double v) { return (1 - 1 / (30 * v * v)) / (12 * v); };
  return (a - 0.5) * std::log1p(x / a) + x * (std::log(a + x) - 1) + stirling(a + x) - stirling(a);
}

double log_beta_gain(double r, double s, double n, double y) {
  return log_rising(s, y) +
         (n < s ? log_rising(r, n) - log_rising(r + s, n + y) : log_rising(r, s) - log_rising(r + n, s + y));
}

double gamma_tail(double shape, double x) {
  if (shape > 100 && x < shape / 1000) return 1;
  if (shape < kNormalShape) return boost::math::gamma_q(shape, x, InDoubles());
  return normal_below((1 - 1 / (9 * shape) - std::cbrt(x / shape)) * 3 * std::sqrt(shape));
}

double gamma_ratio_tail(double numerator_shape, double denominator_shape, double x) {
  const double n = numerator_shape;
  const double d = denominator_shape;
  if (std::min(n, d) > kNormalShape) {
    const double root = std::cbrt(x * d / n);
    return normal_below((1 - 1 / (9 * n) - root * (1 - 1 / (9 * d))) * 3 / std::sqrt(1 / n + root * root / d));
  }
  // One gamma is as good as constant beside the other.
  if (d > 1e8 * (1 + n)) return gamma_tail(n, x * d);
  if (n > 1e8 * (1 + d)) return 1 - gamma_tail(d, n / x);
  return x < 1 ? boost::math::ibetac(n, d, x / (1 + x), InDoubles())
               : boost::math::ibeta(d, n, 1 / (1 + x), InDoubles());
}

double inverse_gaussian_tail(double mean, double dispersion, double x) {
  const double spread = std::sqrt(dispersion * x);
  const double near = (mean - x) / spread;
  const double far = (mean + x) / spread;
  // exp(2 mean / dispersion) Phi(-far). Far out the first factor overflows, and Mills' ratio gives the product.
  const double inverse_square = 1 / (far * far);
  const double mirror = far < 30 ? std::exp(2 * mean / dispersion) * normal_below(-far)
                                 : std::exp(-near * near / 2) / (far * std::sqrt(2 * std::numbers::pi)) *
                                       (1 - inverse_square * (1 - 3 * inverse_square * (1 - 5 * inverse_square)));
  return std::clamp(normal_below(near) - mirror, 0.0, 1.0);
}

double poisson_inverse_gaussian_log_mass(double mean, double dispersion, double count) {
  BesselCounts counts(mean, dispersion);
  double log_mass = counts.log_zero;
  if (count <= 32) {
    for (int k = 1; k <= count; ++k) log_mass += std::log(counts.ratio(k));
    return log_mass;
  }
  // Debye's expansion of K, good to 1e-7 at these orders.
  const double order = count - 0.5;
  const double radius = std::hypot(order, counts.z);
  const double p2 = order * order / (radius * radius);
  const double series = -(3 - 5 * p2) / (24 * radius) + (81 - 462 * p2 + 385 * p2 * p2) / (1152 * radius * radius);
  return log_mass + count * std::log(counts.drift) - log_gamma(count + 1) - std::log(radius / counts.z) / 2 -
         order * order / (radius + counts.z) + order * std::asinh(order / counts.z) + std::log1p(series);
}

double poisson_inverse_gaussian_tail(double mean, double dispersion, double count) {
  if (count > kLongestCountSum) return inverse_gaussian_tail(mean, dispersion + 1, count - 0.5);
  BesselCounts counts(mean, dispersion);
  return tail_by_ratios(counts.log_zero, count, [&](int k) { return counts.ratio(k); });
}

double beta_negative_binomial_tail(double n, double r, double s, double count) {
  if (count > kLongestCountSum) {
    // With G a gamma of each shape, the event is G(n) G(s) > G(count) G(r). Each product has a narrow factor, so it is
    // close to the gamma with its mean and variance.
    const auto shape = [](double u, double v) { return u * v / (u + v + 1); };
    return gamma_ratio_tail(shape(n, s), shape(count, r), (count + r + 1) / (n + s + 1));
  }
  return tail_by_ratios(log_beta_gain(r, s, n, 0), count,
                        [&](int k) { return (n + k - 1) * (s + k - 1) / (k * (r + s + n + k - 1)); });
}

}  // namespace fewread::health
