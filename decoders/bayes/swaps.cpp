#include "decoders/bayes/swaps.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fewread::decoders {
namespace {

/// With more likely faults than this, a tile is hardly sparse, and their pairs would take too long.
constexpr size_t kMostFaults = 400;

struct Fit {
  Cell cell;
  double log_weight = 0;
  float deviation = 0;
};

Fit fit_cell(Cell cell, double correlation, double strength, const Prior& prior) {
  const double bound = correlation * correlation / (2 * strength);
  double best = prior.off_rail_share * std::sqrt(2 * std::numbers::pi / (strength + 1)) / kOffRailRange;
  double sum = best;
  Fit fit{.cell = cell, .deviation = static_cast<float>(correlation / strength)};
  const CellModel& model = prior.reference->cells();
  for (const StuckMode& mode : model.modes) {
    const float e = prior.deviation(mode, cell);
    const double weight = mode.share * std::exp(e * (correlation - e * strength / 2) - bound);
    sum += weight;
    if (weight > best) fit.deviation = e;
    best = std::max(best, weight);
  }
  fit.log_weight = bound + std::log(sum);
  return fit;
}

struct Swap {
  std::array<size_t, 2> from;
  std::array<Fit, 2> to;
  double ratio;
};

std::vector<Swap> likely_swaps(const std::vector<Candidate>& likely, Evidence& evidence, const Prior& prior) {
  for (const Candidate& fault : likely) evidence.subtract(fault.cell, fault.deviation);
  std::vector<double> own;
  for (const Candidate& fault : likely) {
    const double strength = evidence.strength(fault.cell) + 1e-6;
    own.push_back(fit_cell(fault.cell, evidence.correlation(fault.cell) + fault.deviation * strength, strength, prior)
                      .log_weight);
  }
  std::vector<Swap> swaps;
  for (size_t a = 0; a < likely.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      const Candidate& first = likely[a];
      const Candidate& second = likely[b];
      if (first.cell.row == second.cell.row || first.cell.col == second.cell.col) continue;
      const std::array cells{Cell{first.cell.row, second.cell.col}, Cell{second.cell.row, first.cell.col}};
      std::array<double, 2> correlations{};
      std::array<double, 2> strengths{};
      double bound = -own[a] - own[b];
      for (const int c : {0, 1}) {
        correlations[c] = evidence.correlation(cells[c]) + first.deviation * evidence.overlap(first.cell, cells[c]) +
                          second.deviation * evidence.overlap(second.cell, cells[c]);
        strengths[c] = evidence.strength(cells[c]) + 1e-6;
        bound += correlations[c] * correlations[c] / (2 * strengths[c]);
      }
      if (bound < kLeastLogRatio) continue;
      const std::array fits{fit_cell(cells[0], correlations[0], strengths[0], prior),
                            fit_cell(cells[1], correlations[1], strengths[1], prior)};
      const double log_ratio = fits[0].log_weight + fits[1].log_weight - own[a] - own[b];
      if (log_ratio > kLeastLogRatio) swaps.push_back({{a, b}, fits, std::exp(std::min(log_ratio, 50.0))});
    }
  }
  return swaps;
}

void shift(Posterior& posterior, Candidate& candidate, float change) {
  const float before = candidate.probability;
  const float after = std::clamp(before + change, 0.0F, 1.0F);
  const float variance = after * (1 - after) - before * (1 - before);
  for (const Direction d : kDirections) {
    posterior.lines[d].add(candidate.cell.output(d),
                           {after - before, variance, variance * candidate.deviation * candidate.deviation});
  }
  candidate.probability = after;
}

}  // namespace

void weigh_swaps(Posterior& posterior, Evidence evidence, const Prior& prior) {
  std::vector<Candidate>& candidates = posterior.candidates;
  const auto rest =
      std::ranges::partition(candidates, [](const Candidate& candidate) { return candidate.probability > 0.5; });
  const std::vector<Candidate> likely(candidates.begin(), rest.begin());
  if (likely.size() > kMostFaults) return;
  const std::vector<Swap> swaps = likely_swaps(likely, evidence, prior);

  std::vector<double> totals(likely.size(), 1);
  for (const Swap& swap : swaps) {
    for (const size_t fault : swap.from) totals[fault] += swap.ratio;
  }
  for (const Swap& swap : swaps) {
    std::array<size_t, 2> rivals{};
    for (const int c : {0, 1}) {
      rivals[c] = std::ranges::find(candidates, swap.to[c].cell, &Candidate::cell) - candidates.begin();
      if (rivals[c] == candidates.size())
        candidates.push_back({.cell = swap.to[c].cell, .deviation = swap.to[c].deviation});
    }
    const auto [a, b] = swap.from;
    const double due =
        std::min(likely[a].probability, likely[b].probability) * swap.ratio / std::max(totals[a], totals[b]);
    const float held = std::max(candidates[rivals[0]].probability, candidates[rivals[1]].probability);
    const auto lacking = static_cast<float>(due - held);
    if (lacking <= 0) continue;
    for (const int c : {0, 1}) {
      shift(posterior, candidates[swap.from[c]], -lacking);
      shift(posterior, candidates[rivals[c]], lacking);
    }
  }
}

}  // namespace fewread::decoders
