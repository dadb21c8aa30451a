#include "claims/intervals.hpp"

#include <cmath>

namespace fewread::claims {

double combine(Pairing pairing, double own, double partner) {
  if (pairing == Pairing::Difference) return own - partner;
  return partner == 0 ? NAN : own / partner;
}

Intervals::Intervals(const Metrics& metrics) : metrics_(metrics) {
  for (size_t trial = 0; trial < metrics.instances.size(); ++trial)
    trials_[row_key(metrics.instances, trial, metrics.keys)].push_back(trial);
}

Sample Intervals::sample(const Clause& test, size_t row, std::map<RowKey, std::int64_t>& clusters) const {
  const RowKey key = row_key(metrics_.summary, row, metrics_.keys);
  const auto found = trials_.find(key);
  if (found == trials_.end()) throw NoData("there are no instances of " + describe_key(metrics_.keys, key));
  const std::vector<std::string> cluster_column{test.cluster.text};
  Sample result;
  for (const size_t trial : found->second) {
    const double value = entry_number(metrics_.instances, trial, test.metric.text);
    const RowKey cluster = row_key(metrics_.instances, trial, cluster_column);
    if (std::isnan(value) || cluster.front().empty())
      throw NoData(
          fmt::format("instance row {} has no {}", trial, (std::isnan(value) ? test.metric : test.cluster).text));
    result.values.push_back(value);
    result.clusters.push_back(clusters.try_emplace(cluster, std::ssize(clusters)).first->second);
  }
  return result;
}

Estimate Intervals::sum(const Clause& test, std::span<const Term> terms) const {
  double fixed = 0;
  std::vector<Sample> samples;
  std::map<RowKey, std::int64_t> clusters;
  for (const Term& term : terms) {
    if (term.exact) {
      fixed += term.value;
      continue;
    }
    samples.push_back(sample(test, term.row, clusters));
    if (term.partner) samples.push_back(sample(test, *term.partner, clusters));
  }
  if (samples.empty() || !std::isfinite(fixed)) return {fixed, fixed, fixed};

  const bool paired = test.pairing != Pairing::None;
  const auto total = [&](std::span<const double> means) {
    double result = fixed;
    for (size_t s = 0; s < means.size(); s += paired ? 2 : 1)
      result += paired ? combine(test.pairing, means[s], means[s + 1]) : means[s];
    return result;
  };
  const Estimate estimate = jackknife(samples, total, test.confidence);
  if (!std::isfinite(estimate.low) || !std::isfinite(estimate.high))
    throw NoData(fmt::format("no interval: each row needs two values of {} or more, and a ratio a partner other than 0",
                             test.cluster.text));
  return estimate;
}

}  // namespace fewread::claims
