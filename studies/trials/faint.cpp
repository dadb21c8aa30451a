#include "studies/trials/faint.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "core/statistics.hpp"

namespace fewread::studies {
namespace {

/// Above the most draws of a series.
constexpr int kSeriesLength = 1 << 26;
constexpr int kDrawsInUnit = 256;
constexpr int kPilotDraws = 240;
/// The faint instances are this many times as common as the escapes, and at most this share of all.
constexpr double kFaintPerEscape = 5;
constexpr double kMostFaint = 0.3;
/// Faint faults count as rare if the faintest instances lie this far below the brightest tenth.
constexpr double kContrast = 0.75;

std::vector<float> faintest_of(const TileBank& bank, Condition condition, int series, int draws, Executor& executor) {
  const auto by_unit =
      executor.map<float>({.label = "drawing faults",
                           .units = static_cast<size_t>((draws + kDrawsInUnit - 1) / kDrawsInUnit),
                           .share_after = 0},
                          [&](size_t unit) {
                            check_interrupt();
                            std::vector<float> sizes;
                            const int first = static_cast<int>(unit) * kDrawsInUnit;
                            for (int n = first; n < std::min(draws, first + kDrawsInUnit); ++n)
                              sizes.push_back(Instance(bank, condition, (series + 1) * kSeriesLength + n).faintest());
                            return sizes;
                          });
  std::vector<float> sizes;
  for (const auto& some : by_unit) sizes.insert(sizes.end(), some.begin(), some.end());
  return sizes;
}

float quantile_of(std::vector<float> sizes, double share) {
  const auto place = sizes.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(sizes.size()));
  std::ranges::nth_element(sizes, place);
  return *place;
}

FaintInstances below(float size, const std::vector<float>& sizes, int series) {
  FaintInstances faint{size, static_cast<int>(sizes.size())};
  for (int n = 0; n < faint.draws; ++n) {
    if (sizes[n] < size) faint.numbers.push_back((series + 1) * kSeriesLength + n);
  }
  return faint;
}

}  // namespace

FaintInstances find_faint(const TileBank& bank, Condition condition, float size, int series, int draws,
                          Executor& executor) {
  return below(size, faintest_of(bank, condition, series, draws, executor), series);
}

std::optional<FaintInstances> find_faint(const TileBank& bank, Condition condition, double rate, int draws,
                                         Executor& executor) {
  const double share = kFaintPerEscape * rate;
  // Commissioning an instance costs more than checking it.
  if (share > kMostFaint || share * draws < 100 || bank.setup().baseline == Baseline::Commissioned) return std::nullopt;
  const std::vector<float> pilot = faintest_of(bank, condition, 0, kPilotDraws, executor);
  const float bright = quantile_of(pilot, 0.9);
  if (std::isinf(bright) || quantile_of(pilot, share) >= kContrast * bright) return std::nullopt;
  const std::vector<float> sizes = faintest_of(bank, condition, 0, draws, executor);
  FaintInstances faint = below(quantile_of(sizes, share), sizes, 0);
  return faint.numbers.empty() ? std::nullopt : std::optional(std::move(faint));
}

/// A plain sample with no such escape leaves a rate of about 3 / n open, which at a fifth of the instances is what a
/// whole plain run leaves open about its own rate. Each such escape adds variance, and needs instances in proportion.
double plain_share(double used) { return std::min(1.0, 0.2 + 1.2 * used); }

EscapeRate::EscapeRate(std::span<const Outcome> plain, const FaintInstances& faint, std::span<const Outcome> of_faint)
    : with_faint(
          static_cast<double>(std::ranges::count_if(of_faint, [](const Outcome& own) { return own.score.escaped(); }))),
      draws(faint.draws),
      without(static_cast<double>(
          std::ranges::count_if(plain, [&](const Outcome& own) { return own.score.escaped() && !faint.holds(own); }))),
      instances(static_cast<double>(plain.size())) {}

double EscapeRate::upper_bound(double confidence) const {
  return binomial_sum_upper_bound({with_faint, draws}, {without, instances}, confidence);
}

}  // namespace fewread::studies
