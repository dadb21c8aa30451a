#include "decoders/bayes/crowd.hpp"

#include <algorithm>
#include <cmath>

#include <utility>
#include "core/vector_math.hpp"
#include "decoders/baselines/pursuit.hpp"

namespace fewread::decoders {
namespace {

/// Past this many picks, a pursuit takes seconds.
constexpr int kMostCrowdPicks = 1024;

double energy_of(const Both<Matrix>& residuals) {
  return energy(residuals.forward.values()) + energy(residuals.transposed.values());
}

double outputs_of(const Both<Matrix>& residuals) {
  return static_cast<double>(residuals.forward.values().size() + residuals.transposed.values().size());
}

}  // namespace

bool beyond_chance(const std::vector<Candidate>& faults, Evidence evidence, bool whole) {
  const double before = energy_of(evidence.residuals);
  for (const Candidate& fault : faults) evidence.subtract(fault.cell, whole ? fault.deviation : -fault.deviation);
  const double ratio = (whole ? 1 : -1) * std::log(before / energy_of(evidence.residuals));
  // Of n outputs, k given cells leave a share s of the energy with a chance near s^((n - k) / 2), and there are at most
  // (e cells / k)^k ways to choose them.
  const auto k = static_cast<double>(faults.size());
  return k > 0 && (outputs_of(evidence.residuals) - k) / 2 * ratio >
                      kBeyondChance * k * (1 + std::log(static_cast<double>(evidence.shape.cells()) / k));
}

std::vector<Candidate> find_crowd(const Probes& probes, const Both<Matrix>& residuals, const Reference& reference) {
  const Evidence whole = weigh(probes, residuals, {.cell = std::pow(reference.top(), 2)}, reference);
  const double outputs = outputs_of(residuals);
  const int cap = std::min(kMostCrowdPicks, static_cast<int>(outputs / 4));
  double variance = energy_of(whole.residuals) / outputs;
  std::vector<Pick> picks;
  Evidence left = whole;
  // Picks of noise alone lower the variance by little, and that ends the search.
  for (double before = INFINITY;
       variance < 0.9 * before && variance > kLeastCellNoise * kLeastCellNoise && std::ssize(picks) < cap;) {
    left = whole;
    picks = pursue(left, kGreedyScore * std::sqrt(variance), cap);
    before = std::exchange(variance, energy_of(left.residuals) / (outputs - static_cast<double>(picks.size())));
  }
  std::vector<Candidate> faults;
  for (const Pick& pick : picks) {
    const auto deviation = static_cast<float>(pick.deviation);
    if (pick.score() > 2 * std::log(static_cast<double>(whole.shape.cells())) * variance)
      faults.push_back({pick.cell, 1, deviation});
  }
  return beyond_chance(faults, whole, true) ? faults : std::vector<Candidate>();
}

}  // namespace fewread::decoders
