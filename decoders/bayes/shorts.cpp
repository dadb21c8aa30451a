#include "decoders/bayes/shorts.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

double squares_on_line(const Matrix& residuals, int line) {
  double sum = 0;
  for (int p = 0; p < residuals.rows(); ++p) sum += std::pow(residuals(p, line), 2);
  return sum;
}

}  // namespace

bool fit_shorts(const Probes& probes, const Both<Matrix>& left, const Reference& reference,
                std::vector<Candidate>& shorts) {
  const float top = reference.top();
  const float least = kLeastShort * largest_deviation(reference) * top;
  const int reads = probes.forward.rows() + probes.transposed.rows();
  const bool huge = std::max(left.forward.max_abs(), left.transposed.max_abs()) > least / 2;
  if (reads < kLeastReadsOfLine || (!huge && shorts.empty())) return !shorts.empty();

  Evidence evidence{reference.shape(), probes, left};
  for (const Direction d : kDirections) evidence.drive[d] = column_energies(probes[d], evidence.shape.inputs(d));
  const auto fitted = [&](Cell cell) {
    return static_cast<float>(evidence.correlation(cell) / evidence.strength(cell));
  };
  for (Candidate& known : shorts) {
    const float step = fitted(known.cell);
    known.deviation += step / top;
    evidence.subtract(known.cell, step);
  }
  for (const Direction d : kDirections) {
    const std::vector<float> energies = column_energies(evidence.residuals[d], evidence.shape.outputs(d));
    const Direction across = opposite(d);
    const float crossing = max_abs(column_energies(evidence.residuals[across], evidence.shape.outputs(across)));
    const float weakest = std::ranges::min(evidence.drive[d]);
    for (int line = 0; line < std::ssize(energies); ++line) {
      // A short puts its square times its cell's strength into its row and column together.
      const float needed = least * least * (weakest + evidence.drive[across][line]);
      if (energies[line] < std::pow(least, 2) || energies[line] + crossing < needed) continue;
      const BestInput best = best_input(evidence, {d, line});
      const Cell cell = Cell::at(d, line, best.input);
      const double unexplained = 1 - best.score / (squares_on_line(evidence.residuals.forward, cell.row) +
                                                   squares_on_line(evidence.residuals.transposed, cell.col));
      // The chance that the outputs of a dead line, or of several faults, point so nearly along some cell's signature.
      const double accident = std::pow(std::max(unexplained, 0.0), (reads - 1) / 2.0) * evidence.shape.inputs(d);
      const float deviation = fitted(cell);
      if (!(std::abs(deviation) > least && unexplained < 0.2 && accident < 1e-3)) continue;
      shorts.push_back({.cell = cell, .probability = 1, .deviation = deviation / top, .off_rail = 1});
      evidence.subtract(cell, deviation);
    }
  }
  return !shorts.empty();
}

}  // namespace fewread::decoders
