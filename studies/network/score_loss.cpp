#include "studies/network/score_loss.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"

namespace fewread::studies {

double score_of(const ScoreKind& scoring, std::span<const Scores> chips) {
  if (chips.empty() || chips[0].empty()) return NAN;
  const double usual = mean(each<double>(chips, [](const Scores& scores) { return mean(scores); }));
  return scoring.logarithmic ? std::exp(usual) : usual;
}

/// The variance of the mean has a part from the samples, and one by which the chips differ beyond what their samples
/// explain. Each takes Student's t for its own count, since a few chips say little of their spread.
Estimate mean_over_chips_and_samples(const ChipScores& values, double confidence) {
  const auto chips = static_cast<double>(values.size());
  const auto samples = static_cast<double>(values[0].size());
  const auto by_chip = each<double>(values, [](const Scores& scores) { return mean(scores); });
  const double whole = mean(by_chip);
  if (chips * samples < 2) return {whole, NAN, NAN};
  std::vector<double> by_sample(values[0].size());
  double residuals = 0;
  for (size_t s = 0; s < by_sample.size(); ++s) {
    for (const Scores& scores : values) by_sample[s] += scores[s] / chips;
    for (size_t c = 0; c < values.size(); ++c)
      residuals += std::pow(values[c][s] - by_chip[c] - by_sample[s] + whole, 2);
  }
  const double shared = chips > 1 && samples > 1 ? residuals / (chips - 1) / (samples - 1) / chips / samples : 0;
  const auto variance = [](const std::vector<double>& means) { return std::pow(standard_error(means), 2); };
  const auto t_squared = [&](double count) { return std::pow(student_quantile(count - 1, confidence), 2); };
  const double width = std::sqrt((samples > 1 ? t_squared(samples) * std::max(variance(by_sample), shared) : 0) +
                                 (chips > 1 ? t_squared(chips) * std::max(variance(by_chip) - shared, 0.0) : 0));
  return {whole, whole - width, whole + width};
}

ScoreLoss::ScoreLoss(const ScoreKind& scoring, std::span<const Scores> reference, std::span<const Scores> own,
                     double confidence) {
  if (own.empty() || own[0].empty() || reference.empty()) return;
  const double sign = scoring.higher_is_better ? 1 : -1;
  ChipScores losses(own.begin(), own.end());
  for (size_t chip = 0; chip < own.size(); ++chip) {
    const Scores& base = reference[chip % reference.size()];
    if (base.size() != reference[0].size() || own[chip].size() != base.size())
      refuse("the score gave {} values and then {}. Score the same samples each time.", base.size(), own[chip].size());
    for (size_t s = 0; s < base.size(); ++s) losses[chip][s] = sign * (base[s] - own[chip][s]);
  }
  const Estimate usual = mean_over_chips_and_samples(losses, confidence);
  const double size = std::abs(score_of(scoring, reference));
  for (const auto end : {&Estimate::value, &Estimate::low, &Estimate::high}) {
    share.*end = scoring.logarithmic ? -sign * std::expm1(-sign * usual.*end) : usual.*end / size;
    points.*end = scoring.logarithmic ? share.*end * size : usual.*end;
  }
}

std::string Margin::words(double value) const {
  return relative ? fmt::format("{:.3g}%", 100 * value) : fmt::format("{:.3g} points", value);
}

}  // namespace fewread::studies
