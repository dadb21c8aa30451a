#include "studies/loop/spare_sizing.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <ranges>

#include "core/statistics.hpp"

namespace fewread::studies {
namespace {

/// Each of the two bounds, on a mean and on a dispersion, fails with this chance.
constexpr double kChanceOfEachBound = 0.005;
constexpr double kChanceOfUnlike = 0.01;
/// Faults arrive as a Poisson process, which counts as this many tiles with a dispersion of 1.
constexpr double kTilesOfPrior = 6;

/// A negative binomial count, which is Poisson at a dispersion of 1.
struct SpareLaw {
  double mean = 0;
  double dispersion = 1;  ///< the variance over the mean
};

/// Upper bounds on the law of a count at an exposure of 1, from counts whose means go with their exposures.
SpareLaw bound_law(std::span<const SpareUse> used, double SpareUse::* count,
                   const std::function<double(const SpareUse&)>& exposure_of) {
  double total = 0;
  double exposure = 0;
  for (const SpareUse& use : used) {
    total += use.*count;
    exposure += exposure_of(use);
  }
  double squares = 0;
  for (const SpareUse& use : used) squares += std::pow(use.*count - total / exposure * exposure_of(use), 2);
  const auto tiles = static_cast<double>(used.size());
  const double pearson = total > 0 ? squares / total * tiles : 0;
  // Where the tiles show more than Poisson's variance, they are unlike, and a few of them may hide how much.
  const double freedom = tiles - 1 + kTilesOfPrior;
  const bool unlike = pearson + kTilesOfPrior > chi_square_threshold(freedom, kChanceOfUnlike);
  const double dispersion = std::max(
      1.0, (pearson + kTilesOfPrior) / (unlike ? chi_square_threshold(freedom, 1 - kChanceOfEachBound) : freedom));
  // The exact Poisson bound on the total, which holds when no spare was used too, in lumps of the dispersion's size.
  return {dispersion * chi_square_threshold(2 * (total / dispersion + 1), kChanceOfEachBound) / (2 * exposure),
          dispersion};
}

/// P(n) from n = 0 until the rest is far below `chance`.
std::vector<double> masses_of(SpareLaw law, double chance) {
  // P(n + 1) / P(n) = (mean + (dispersion - 1) n) / (dispersion (n + 1)).
  const auto [mean, dispersion] = law;
  double log_mass = dispersion > 1 + 1e-9 ? -mean * std::log(dispersion) / (dispersion - 1) : -mean;
  std::vector<double> masses;
  for (double n = 0; n <= mean || log_mass > std::log(chance / dispersion) - 12; ++n) {
    masses.push_back(std::exp(log_mass));
    log_mass += std::log((mean + (dispersion - 1) * n) / (dispersion * (n + 1)));
  }
  return masses;
}

}  // namespace

SpareSizing size_spares(std::span<const SpareUse> used, double rate_spread, double tiles, double max_exhaustion) {
  const double chance = -std::expm1(std::log1p(-max_exhaustion) / tiles);
  SpareLaw by_rate = bound_law(used, &SpareUse::by_rate, &SpareUse::rate);
  by_rate.dispersion += by_rate.mean * rate_spread * rate_spread;
  std::vector<double> at_least = masses_of(by_rate, chance);
  std::partial_sum(at_least.rbegin(), at_least.rend(), at_least.rbegin());
  // Spares that no tile used are covered by the other bound, which holds for a count of none too.
  const bool any_steady = std::ranges::any_of(used, [](const SpareUse& use) { return use.steady > 0; });
  const std::vector<double> steady =
      any_steady ? masses_of(bound_law(used, &SpareUse::steady, [](const SpareUse&) { return 1.0; }), chance)
                 : std::vector{1.0};

  const auto too_few = [&](int spares) {
    double risk = 0;
    for (int first = 0; first < std::ssize(steady); ++first) {
      const int rest = std::max(0, spares + 1 - first);
      if (rest < std::ssize(at_least)) risk += steady[first] * at_least[rest];
    }
    return risk > chance;
  };
  const double spares =
      *std::ranges::partition_point(std::views::iota(0, static_cast<int>(at_least.size() + steady.size())), too_few);
  const auto seen = static_cast<double>(used.size());
  double most = 0;
  for (const SpareUse& use : used) most = std::max(most, use.steady + use.by_rate);
  return {std::max(spares, chance * seen < 1 ? std::round(most) : 0), chance * seen < 3};
}

}  // namespace fewread::studies
