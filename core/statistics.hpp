#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace fewread {

inline constexpr double kMedianOfSquaredNormal = 0.454936;

double normal_density(double value, double variance);
/// P(Z < z), for a standard normal Z.
double normal_below(double z);
/// The same within 1e-5, from a table.
double rough_normal_below(double z);
/// z with P(|Z| > z) = probability, for a standard normal Z.
double two_sided_threshold(double probability);
/// x with P(X > x) = probability, for X chi-square.
double chi_square_threshold(double degrees_of_freedom, double probability);
/// t with P(|T| <= t) = confidence.
double student_quantile(double degrees_of_freedom, double confidence);
/// The one-sided Clopper-Pearson upper bound on a rate.
double binomial_upper_bound(double events, double trials, double confidence);
struct Count {
  double events = 0;
  double trials = 0;
};
/// The same for the sum of two rates from independent samples, by melding their bounds (Fay, Proschan and Brittain,
/// Biometrics 71, 2015).
double binomial_sum_upper_bound(Count first, Count second, double confidence);

double mean(std::span<const double> values);
double median(std::vector<double> values);
/// Of the mean of independent values.
double standard_error(std::span<const double> values);

/// A value and its confidence interval. The bounds are NaN where fewer than two clusters leave no interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// Trials of one quantity. Trials with the same cluster number may depend on each other, within and across samples.
struct Sample {
  std::vector<double> values;
  std::vector<std::int64_t> clusters;
};

/// Any smooth function of the samples' means, with a delete-one-cluster jackknife interval by Student's t.
/// A cluster leaves all the samples at once, which is what pairs them.
Estimate jackknife(std::span<const Sample> samples, const std::function<double(std::span<const double>)>& statistic,
                   double confidence = 0.95);

Estimate clustered_mean(const Sample& sample, double confidence = 0.95);
Estimate paired_ratio(const Sample& numerator, const Sample& denominator, double confidence = 0.95);
Estimate paired_difference(const Sample& first, const Sample& second, double confidence = 0.95);

}  // namespace fewread
