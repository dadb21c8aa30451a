// Reads the posterior off a FactorGraph.
#include <algorithm>
#include <cmath>

#include "decoders/bayes/factor_graph.hpp"
#include "decoders/bayes/swaps.hpp"

namespace fewread::decoders {
namespace {

constexpr float kLeastCandidate = 0.002F;
constexpr double kErrorInTail = 0.25;

/// Where healthy cells wander, a few wander far. Their density is taken as Student's t with 4 degrees of freedom.
double wandering_density(double variance, double deviation) {
  const double scale = std::sqrt(variance / 2);
  return 0.375 / scale * std::pow(1 + std::pow(deviation / scale, 2) / 4, -2.5);
}

}  // namespace

Candidate FactorGraph::candidate_at(const LineFactor& factor, const CellOdds& cells, int input) const {
  int likeliest = 0;
  float stuck = 0;
  for (int mode = 0; mode < modes(); ++mode) {
    stuck += factor.odds(mode, input);
    if (factor.odds(mode, input) > factor.odds(likeliest, input)) likeliest = mode;
  }
  const float off_rail = factor.odds(modes() - 1, input);
  const Cell cell = Cell::at(factor.line.sensed, factor.line.index, input);
  float wandering = 0;
  if (prior_.wander > 0) {
    const double off_rail_density = prior_.off_rail_share * std::exp(log_density()) / kOffRailRange;
    // The deviation is itself an estimate, whose error widens the tail.
    const double variance = prior_.wander / evidence_.precision(Direction::Forward, cell.row) +
                            kErrorInTail / (evidence_.strength(cell) + 1);
    wandering = static_cast<float>(off_rail * wandering_density(variance, factor.deviations(modes() - 1, input)) /
                                   off_rail_density);
  }
  return {.cell = cell,
          .probability = cells.visible[input] / (1 + wandering / (1 + stuck)),
          .deviation = factor.deviations(likeliest, input),
          .off_rail = off_rail / stuck};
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
      const Doubt doubt = close_cells(cells, d == Direction::Forward ? quiet_.transposed : every,
                                      posterior.lines[opposite(d)], noticed);
      posterior.lines[d].add(factor.line.index, doubt);
      posterior.visible_faults += doubt.faults;
      for (int input = 0; input < std::ssize(cells.visible) && with_candidates && doubt.faults >= kLeastCandidate;
           ++input) {
        if (cells.visible[input] < kLeastCandidate) continue;
        const Candidate& candidate = posterior.candidates.emplace_back(candidate_at(factor, cells, input));
        noticed -= cells.visible[input] - candidate.probability;
        posterior.visible_faults -= cells.visible[input] - candidate.probability;
      }
    }
  }
  // The thin share grows in step with the density, so the density's EM update has this fixed point.
  const double thin_share = std::min(1.0, thin_any_ / prior_.faults);
  const double rate = kFaultsRate / (1 + std::max(noticed, 0.0));  // a heavy tail: many faults are not shrunk
  posterior.faults = std::min((std::max(noticed, 0.0) + kFaultsShape) / (1 + rate - thin_share),
                              0.25 * static_cast<double>(evidence_.shape.cells()));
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
