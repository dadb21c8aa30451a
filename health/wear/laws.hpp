// The distributions of an increment. Each tail is the chance of a value at or above its last argument.
#pragma once

namespace fewread::health {

/// ln Gamma(x), safe on any thread.
double log_gamma(double x);
/// ln Gamma(a + x) - ln Gamma(a), which keeps its digits where a is huge.
double log_rising(double a, double x);

/// ln B(r + n, s + y) - ln B(r, s), which keeps its digits where either n or s is huge.
double log_beta_gain(double r, double s, double n, double y);

/// Of a gamma with rate 1.
double gamma_tail(double shape, double x);
/// Of the ratio of two independent gammas with rate 1.
double gamma_ratio_tail(double numerator_shape, double denominator_shape, double x);
/// The variance is `dispersion` times the mean.
double inverse_gaussian_tail(double mean, double dispersion, double x);

/// Of a Poisson count whose mean is that inverse Gaussian.
double poisson_inverse_gaussian_log_mass(double mean, double dispersion, double count);
double poisson_inverse_gaussian_tail(double mean, double dispersion, double count);
/// Of the failures before the nth success, where the chance of success is Beta(r, s).
double beta_negative_binomial_tail(double n, double r, double s, double count);

/// Those two tails are summed up to this count. Past it, the count's own scatter is folded into a continuous law.
inline constexpr double kLongestCountSum = 4096;

}  // namespace fewread::health
