#include "decoders/bayes/tail.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"

namespace fewread::decoders {

double Tail::density(double deviation) const {
  return 0.375 / scale * std::pow(1 + std::pow(deviation / scale, 2) / 4, -2.5);
}

double Tail::beyond(double deviation) const {
  const double t = std::abs(deviation) / scale;
  return 1 - t * (6 + t * t) / std::pow(4 + t * t, 1.5);
}

Tail tail_of(Cell cell, const Evidence& evidence, const Prior& prior) {
  // The deviation is itself an estimate, whose error widens the tail.
  const double variance =
      prior.wander / evidence.precision(Direction::Forward, cell.row) + kErrorInTail / (evidence.strength(cell) + 1);
  return {std::sqrt(variance / 2)};
}

double learn_tail(const Posterior& posterior, const Evidence& evidence, const Prior& prior) {
  if (prior.wander == 0) return prior.tail;
  const auto cells = static_cast<double>(evidence.shape.cells());
  const double z = two_sided_threshold(kFarByNoise / cells);
  double seen = 0;
  for (const Candidate& candidate : posterior.candidates) {
    if (std::pow(candidate.deviation, 2) * evidence.strength(candidate.cell) > z * z) seen += candidate.wandering;
  }
  const std::vector<Cell> sample = sample_cells(evidence.shape, 128);
  double expected = 0;
  for (const Cell cell : sample)
    expected += tail_of(cell, evidence, prior).beyond(z / std::sqrt(evidence.strength(cell) + 1e-9)) * cells /
                static_cast<double>(sample.size());
  return (seen + kTailPriorCells) / (expected + kTailPriorCells);
}

}  // namespace fewread::decoders
