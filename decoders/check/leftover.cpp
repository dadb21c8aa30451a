#include "decoders/check/leftover.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/bayes/dead_lines.hpp"
#include "decoders/bayes/read_log.hpp"

namespace fewread::decoders {
namespace {

/// The fit of the noise is quadratic in the reads. Beside a hint, this many of a direction are enough for it.
constexpr int kReadsBesideHint = 15;
/// A hint from 8 reads is good to about a tenth, so only variance this far above it is taken to be fixed.
constexpr double kErrorOfHint = 1.4;
constexpr double kChanceOfLoudLine = 1e-3;

/// At most `most` rows, evenly spread. An odd step meets every probe of a design that repeats in twos or fours.
Matrix thinned(const Matrix& all, int most) {
  if (all.rows() <= most) return all;
  const int step = (all.rows() + most - 1) / most | 1;
  Matrix some((all.rows() + step - 1) / step, all.cols());
  for (int p = 0; p < some.rows(); ++p) std::ranges::copy(all.row(p * step), some.row(p).begin());
  return some;
}

Both<Matrix> thinned(const Both<Matrix>& all, int most) {
  return {thinned(all.forward, most), thinned(all.transposed, most)};
}

/// Least squares for the cells' deviations, by coordinate descent. The evidence already lacks them.
void refit_cells(Evidence& evidence, std::vector<Candidate>& cells) {
  constexpr int kMostRefits = 8;
  bool moved = true;
  for (int sweep = 0; sweep < kMostRefits && moved; ++sweep) {
    moved = false;
    for (Candidate& fault : cells) {
      const float strength = evidence.strength(fault.cell) + 1e-6F;
      const auto step = static_cast<float>(evidence.correlation(fault.cell) / strength);
      fault.deviation += step;
      evidence.subtract(fault.cell, step);
      moved = moved || step * step * strength > 9;
    }
  }
}

/// The map's cells in units of the largest weight. A decoder need not give deviations; they then come from the reads.
std::vector<Candidate> cells_of(const FaultMap& map, const Readings& readings, const Reference& reference) {
  std::vector<Candidate> cells;
  for (const Suspect& suspect : map.cells)
    cells.push_back({suspect.cell, suspect.probability, suspect.deviation / reference.top()});
  if (std::ranges::all_of(cells, [](const Candidate& cell) { return std::isnormal(cell.deviation); })) return cells;
  for (Candidate& cell : cells) cell.deviation = 0;
  const Noise faint{.cell = std::pow(1e-3 * reference.top(), 2)};
  Evidence evidence = weigh(readings.probes, residuals_of(readings, reference), faint, reference);
  refit_cells(evidence, cells);
  return cells;
}

/// A clipped output is a bound, so a fit beyond it leaves nothing. Returns the share that is not clipped.
double honour_clipping(const Matrix& outputs, const OutputRange& range, float unit, Matrix& residuals) {
  if (std::isinf(range.limit) || !range.may_clip(outputs.max_abs())) return 1;
  double clipped = 0;
  for (size_t n = 0; n < outputs.values().size(); ++n) {
    if (!range.clipped(outputs.values()[n])) continue;
    ++clipped;
    if ((residuals.values()[n] < 0) != (outputs.values()[n] * unit < 0)) residuals.values()[n] = 0;
  }
  return 1 - clipped / static_cast<double>(outputs.values().size());
}

/// Orthogonal probes cannot show which part of the noise is fixed. It is then what exceeds the hint. Without one, half
/// is assumed if the reads resolve single cells, so that the tails of the cells' departures are looked at.
void find_fixed_part(NoiseFit& fit, const std::optional<Noise>& hint, int repeats, double reads_per_line) {
  const double total = fit.noise.cell + fit.noise.fixed;
  if (fit.fixed_low > 0 || fit.fixed_high < total / 2 || reads_per_line < 0.4) return;
  const double fresh = hint ? kErrorOfHint * (hint->cell + hint->output) / repeats : total / 2;
  fit.noise.fixed = std::max(fit.noise.fixed, std::min(total - fresh, 0.9 * total));
  fit.noise.cell = total - fit.noise.fixed;
}

}  // namespace

Leftover::Leftover(const Readings& readings, Both<Matrix> expected, const Reference& of_tile, const FaultMap& map,
                   const std::optional<Noise>& hint)
    : reference(&of_tile),
      level{.reference = &of_tile, .sure = cells_of(map, readings, of_tile)},
      repeats(readings.repeats) {
  const Shape tile = of_tile.shape();
  const float top = of_tile.top();
  const int most = hint ? kReadsBesideHint : kMaxLines;
  const auto trust_all = [&] {
    for (const Direction d : kDirections) weights[d].assign(tile.outputs(d), 1);
  };
  ReadLog log(of_tile);
  log.add({thinned(readings.probes, most), thinned(readings.outputs, most), repeats, readings.range},
          thinned(expected, most));
  trust_all();
  log.refit_level(level, weights, hint.value_or(Noise{}));
  unit = log.unit();

  Evidence plain{tile, readings.probes, std::move(expected)};
  for (const Direction d : kDirections) {
    plain.residuals[d] *= -level.gain;
    add_scaled(plain.residuals[d].values(), unit, readings.outputs[d].values());
    for (int p = 0; p < plain.probes[d].rows() && level.shift != 0; ++p) {
      const float common =
          level.shift * top * std::reduce(plain.probes[d].row(p).begin(), plain.probes[d].row(p).end());
      for (float& residual : plain.residuals[d].row(p)) residual -= common;
    }
  }
  for (const Candidate& fault : level.sure) plain.subtract(fault.cell, fault.deviation * top);
  for (const Direction d : kDirections)
    unclipped[d] = honour_clipping(readings.outputs[d], readings.range[d], unit, plain.residuals[d]);
  residuals = plain.residuals;

  for (const Line line : map.lines) {
    remove_line(plain, line);
    crossed[opposite(line.sensed)] = true;
  }
  const Both<Matrix> sample = thinned(plain.residuals, most);
  if (!map.lines.empty()) {
    trust_all();
    drop_loud_lines(sample, weights);
    for (const Line line : map.lines) weights[line.sensed][line.index] = 0;
    for (const Direction d : kDirections) {
      if (max_abs(weights[d]) == 0) std::ranges::fill(weights[d], 1);
    }
  }
  fit = fit_noise(thinned(plain.probes, most), sample, weights, of_tile, log.least_output() / repeats);
  find_fixed_part(fit, hint, repeats, share_of_readout());

  fixed = fit.noise.fixed / top / top;
  evidence = whiten(std::move(plain.probes), std::move(plain.residuals), fit.noise, of_tile);
  refit_cells(evidence, level.sure);
  for (const Direction d : kDirections) {
    energies[d] = column_energies(evidence.residuals[d], tile.outputs(d));
    loudness[d].assign(tile.outputs(d), 1);
    if (reads(d) == 0) continue;
    const double limit = chi_square_threshold(reads(d), kChanceOfLoudLine);
    for (int line = 0; line < tile.outputs(d); ++line) {
      if (energies[d][line] > limit) loudness[d][line] = energies[d][line] / static_cast<float>(reads(d));
    }
  }
}

double Leftover::share_of_readout() const {
  const Shape tile = reference->shape();
  return 1.0 * residuals.forward.rows() / tile.cols + 1.0 * residuals.transposed.rows() / tile.rows;
}

double Leftover::deviation(const StuckMode& mode, Cell cell) const { return level.deviation(mode, cell); }

double Leftover::precision(Direction d, int input) const {
  // A whitened strength g counts the cell's own departure as noise: 1 / g = fixed + 1 / precision.
  const double strength = evidence.drive[d][input];
  return strength / std::max(0.02, 1 - fixed * strength);
}

double Leftover::precision(Cell cell) const {
  return precision(Direction::Forward, cell.col) / loudness.forward[cell.row] +
         precision(Direction::Transposed, cell.row) / loudness.transposed[cell.col];
}

void Leftover::fitted_outputs(Direction d, int read, const Readings& readings, std::vector<float>& outputs) const {
  outputs.assign(residuals[d].cols(), 0);
  add_scaled(outputs, unit, readings.outputs[d].row(read));
  add_scaled(outputs, -1, residuals[d].row(read));
}

Measurement Leftover::measure(Cell cell) const {
  double sum = 0;
  for (const Direction d : kDirections) {
    const int input = cell.input(d);
    const int line = cell.output(d);
    double correlation = 0;
    for (int p = 0; p < reads(d); ++p) correlation += evidence.probes[d](p, input) * evidence.residuals[d](p, line);
    if (correlation != 0) sum += correlation / evidence.drive[d][input] * precision(d, input) / loudness[d][line];
  }
  const double variance = 1 / (precision(cell) + 1e-6);
  return {sum * variance, variance};
}

}  // namespace fewread::decoders
