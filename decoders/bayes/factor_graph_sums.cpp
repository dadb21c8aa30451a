// Reads the posterior off a FactorGraph.
#include <algorithm>
#include <cmath>

#include "decoders/bayes/factor_graph.hpp"
#include "decoders/bayes/swaps.hpp"
#include "decoders/bayes/tail.hpp"

namespace fewread::decoders {

float FactorGraph::odds_of_wandering(const LineFactor& factor, int input) const {
  if (prior_.wander == 0) return 0;
  // The off-rail hypothesis has the likelihood already, so only its prior density is exchanged.
  const Cell cell = Cell::at(factor.line.sensed, factor.line.index, input);
  const float deviation = factor.deviations(modes() - 1, input);
  const double density = prior_.tail * tail_of(cell, evidence_, prior_).density(deviation);
  const double off_rail_density = prior_.off_rail_share * std::exp(log_density()) / kOffRailRange;
  return static_cast<float>(std::min(1e37, factor.odds(modes() - 1, input) * density / off_rail_density));
}

Candidate FactorGraph::candidate_at(const LineFactor& factor, const CellOdds& cells, int input) const {
  int likeliest = 0;
  float stuck = 0;
  for (int mode = 0; mode < modes(); ++mode) {
    stuck += factor.odds(mode, input);
    if (factor.odds(mode, input) > factor.odds(likeliest, input)) likeliest = mode;
  }
  const float wandering = odds_of_wandering(factor, input);
  return {.cell = Cell::at(factor.line.sensed, factor.line.index, input),
          .probability = cells.visible[input],
          .deviation = factor.deviations(likeliest, input),
          .off_rail = factor.odds(modes() - 1, input) / stuck,
          .wandering = wandering / (1 + stuck + wandering)};
}

Posterior FactorGraph::sums(bool with_candidates) const {
  CellOdds cells;
  Posterior posterior;
  const auto scale = static_cast<float>(faults_ / prior_.faults);
  double noticed = 0;
  for (const Direction d : kDirections) {
    posterior.lines[d] = Doubts(quiet_[d].size());
    for (int line = 0; line < std::ssize(quiet_[d]); ++line) {
      posterior.lines[d].add(
          line, {scale * thin_[d].faults[line], scale * thin_[d].variance[line], scale * thin_[d].power[line]});
    }
  }
  // A cell on two woken lines is taken from its column, which was updated last.
  const std::vector<float> every(evidence_.shape.rows, 1);
  for (const Direction d : kDirections) {
    for (const Node& node : nodes_[d]) {
      const LineFactor& factor = node.factor;
      cells.reset(factor.correlations.size());
      for (int mode = 0; mode < modes(); ++mode)
        add_odds(cells, factor.odds.row(mode), factor.deviations.row(mode), prior_.visible_on(factor.line));
      for (int input = 0; input < std::ssize(cells.any) && prior_.wander > 0; ++input) {
        if (cells.any[input] < kLeastCandidate) continue;
        const float healthy = 1 + odds_of_wandering(factor, input);
        for (auto* odds : {&cells.any, &cells.visible, &cells.squared}) (*odds)[input] /= healthy;
      }
      const Doubt doubt = close_cells(cells, d == Direction::Forward ? quiet_.transposed : every,
                                      posterior.lines[opposite(d)], noticed);
      posterior.lines[d].add(factor.line.index, doubt);
      posterior.visible_faults += doubt.faults;
      for (int input = 0; input < std::ssize(cells.visible) && with_candidates && doubt.faults >= kLeastCandidate;
           ++input) {
        if (cells.visible[input] >= kLeastCandidate) posterior.candidates.push_back(candidate_at(factor, cells, input));
      }
    }
  }
  // The thin share grows in step with the density, so the density's EM update has this fixed point.
  const double thin_share = std::min(1.0, thin_any_ / prior_.faults);
  const double rate = kFaultsRate / (1 + std::max(noticed, 0.0));  // a heavy tail: many faults are not shrunk
  posterior.faults = std::min((std::max(noticed, 0.0) + kFaultsShape) / (1 + rate - thin_share),
                              kMostFaultyShare * static_cast<double>(evidence_.shape.cells()));
  posterior.unseen_share = std::min(1.0, thin_visible_ / prior_.faults);
  posterior.thin_faults = scale * thin_visible_;
  posterior.visible_faults += posterior.thin_faults;
  return posterior;
}

Posterior FactorGraph::posterior() const {
  Posterior result = sums(true);
  if (coupled()) weigh_swaps(result, evidence_, prior_);
  const auto rest = std::ranges::partition(
      result.candidates, [](const Candidate& candidate) { return candidate.probability >= kRankedProbability; });
  std::sort(result.candidates.begin(), rest.begin(), [](const Candidate& a, const Candidate& b) {
    return a.probability != b.probability ? a.probability > b.probability : a.cell < b.cell;
  });
  return result;
}

}  // namespace fewread::decoders
