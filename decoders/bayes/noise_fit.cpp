#include "decoders/bayes/noise_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/lists.hpp"
#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/constants.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

/// One read with the weights applied.
struct Read {
  Direction direction;
  std::span<const float> probe;
  std::span<const float> residuals;
  std::vector<float> weighted;
  double lines;
  double drive;
  double square;  ///< mean over the lines
};

/// Weighted least squares for y = slope x.
struct Slope {
  double xy = 0;
  double xx = 1e-300;

  void add(double x, double y, double variance) {
    xy += x * y / variance;
    xx += x * x / variance;
  }
  double value() const { return xy / xx; }
  double error() const { return 1 / std::sqrt(xx); }
};

/// Fits square = cell * drive + output, where the cell's part is fresh and fixed together. The output's part is kept at
/// its known least unless the reads prove more.
Noise fit_diagonal(const std::vector<Read>& reads, double least_cell, double least_output) {
  // Probes of like drive cannot part the two, and a few unexplained faults would seem to.
  const auto [weakest, strongest] = std::ranges::minmax_element(reads, {}, &Read::drive);
  const bool separable = !reads.empty() && strongest->drive > 2 * weakest->drive;
  Noise noise;
  for (int round = 0; round < 3; ++round) {
    const auto variance_of = [&](const Read& read) {
      return 2 * std::pow(round == 0 ? read.square + least_output : noise.variance(read.drive), 2) / read.lines;
    };
    Slope cell;
    Slope shadow;  // of a constant on the drives
    for (const Read& read : reads) {
      cell.add(read.drive, read.square - least_output, variance_of(read));
      shadow.add(read.drive, 1, variance_of(read));
    }
    Slope output;
    for (const Read& read : reads)
      output.add(1 - shadow.value() * read.drive, read.square - least_output - cell.value() * read.drive,
                 variance_of(read));
    const double extra = separable && output.value() > kSignificance * output.error()
                             ? std::min(output.value(), cell.value() / shadow.value())
                             : 0;
    noise = {.cell = std::max(least_cell, cell.value() - extra * shadow.value()), .output = least_output + extra};
  }
  return noise;
}

/// Only the fixed part links different reads. Forward and transposed reads both measure x'^T E x, where E is the fixed
/// error, so those are linked even when the probes are orthogonal.
Slope fit_fixed(const std::vector<Read>& reads, const LineWeights& weights, const Noise& total) {
  Both<double> mean_weight;
  for (const Direction d : kDirections)
    mean_weight[d] = std::reduce(weights[d].begin(), weights[d].end(), 0.0) / static_cast<double>(weights[d].size());
  const auto of_reads = each<double>(reads, [&](const Read& read) { return total.variance(read.drive); });
  Slope fixed;
  for (size_t p = 0; p < reads.size(); ++p) {
    for (size_t q = 0; q < p; ++q) {
      const Read& a = reads[p];
      const Read& b = reads[q];
      const double variances = of_reads[p] * of_reads[q];
      if (a.direction == b.direction) {
        fixed.add(dot(a.probe, b.probe), dot(a.weighted, b.residuals) / a.lines, variances / a.lines);
      } else {
        const double shared = a.drive * b.drive * mean_weight.forward * mean_weight.transposed;
        fixed.add(shared, static_cast<double>(dot(a.weighted, b.probe)) * dot(b.weighted, a.probe), variances * shared);
      }
    }
  }
  return fixed;
}

}  // namespace

void drop_loud_lines(const Both<Matrix>& residuals, LineWeights& weights) {
  for (const Direction d : kDirections) {
    const Matrix& reads = residuals[d];
    if (reads.rows() == 0) continue;
    const double limit = chi_square_threshold(reads.rows(), kChanceOfLoudNoise / 4);
    std::vector<float> squares(reads.cols());
    std::vector<float> order;
    std::vector<float> kept = weights[d];
    // With several reads, a sample of the lines gives the medians well enough.
    const size_t stride = std::clamp(reads.cols() / 32, 1, reads.rows());
    // The median finds each read's scale among many faults; the mean of what is then left finds it more closely.
    for (const bool by_median : {true, false}) {
      std::vector<float> energies(reads.cols());
      const float lines = std::reduce(kept.begin(), kept.end());
      for (int p = 0; p < reads.rows(); ++p) {
        std::ranges::transform(reads.row(p), squares.begin(), [](float value) { return value * value; });
        double scale = dot(squares, kept) / lines;
        if (by_median) {
          order.clear();
          for (size_t line = p % stride; line < squares.size(); line += stride) order.push_back(squares[line]);
          // Behind a coarse converter most residuals may be exactly zero.
          scale = std::max(ranked(order, order.size() / 2) / kMedianOfSquaredNormal, 1e-3 * scale);
        }
        if (scale > 0) add_scaled(energies, static_cast<float>(std::min(1 / scale, 1e30)), squares);
      }
      for (int line = 0; line < reads.cols(); ++line) kept[line] = energies[line] > limit ? 0 : weights[d][line];
      if (max_abs(kept) == 0) kept = weights[d];
    }
    weights[d] = std::move(kept);
  }
}

NoiseFit fit_noise(const Probes& probes, const Both<Matrix>& residuals, const LineWeights& weights,
                   const Reference& reference, double least_output, bool uneven) {
  std::vector<Read> reads;
  for (const Direction d : kDirections) {
    const double lines = std::reduce(weights[d].begin(), weights[d].end(), 0.0);
    for (int p = 0; p < probes[d].rows(); ++p) {
      Read read{d, probes[d].row(p), residuals[d].row(p), weights[d], lines, energy(probes[d].row(p))};
      for (size_t line = 0; line < read.weighted.size(); ++line) read.weighted[line] *= read.residuals[line];
      read.square = dot(read.weighted, read.residuals) / lines;
      if (read.drive > 0) reads.push_back(std::move(read));
    }
  }
  const double top = reference.top();
  const Noise total = fit_diagonal(reads, std::pow(kLeastCellNoise * top, 2),
                                   std::max(least_output, std::pow(kLeastOutputNoise * top, 2)));
  const Slope measured = fit_fixed(reads, weights, total);
  const double known = std::pow(reference.spread(), 2);

  // What was put down to the outputs may yet be the cells', so the bounds allow for all that the densest read shows.
  double most = total.cell;
  if (!reads.empty()) most += (total.output - least_output) / std::ranges::max_element(reads, {}, &Read::drive)->drive;
  NoiseFit fit{.noise = total,
               .fixed_low = std::min(measured.value(), most) - kSignificance * measured.error(),
               .fixed_high = std::min(measured.value() + kSignificance * measured.error(), most)};
  const double fixed = std::max(fit.fixed_low > known ? measured.value() : known,
                                uneven ? std::min(measured.value() + measured.error(), total.cell) : 0);
  fit.noise.fixed = std::min(fixed, (1 - kLeastFreshShare) * total.cell);
  fit.noise.cell -= fit.noise.fixed;
  fit.wander = (uneven ? fit.noise.fixed : fit.fixed_low) > 2 * known ? std::max(0.0, fit.noise.fixed - known) : 0;
  return fit;
}

Evidence whiten(Probes probes, Both<Matrix> residuals, const Noise& noise, const Reference& reference) {
  Evidence evidence = weigh(std::move(probes), std::move(residuals), noise, reference);
  if (noise.fixed == 0) return evidence;
  // The weighed reads have unit variances and the correlations below. Forward substitution with their Cholesky factor
  // leaves each read only what the earlier ones do not predict.
  const double fixed = noise.fixed / std::pow(reference.top(), 2);
  for (const Direction d : kDirections) {
    for (int p = 0; p < evidence.probes[d].rows(); ++p) {
      Matrix links(p, 1);
      double left = 1;
      for (int q = 0; q < p; ++q) {
        links(q, 0) = -static_cast<float>(fixed * dot(evidence.probes[d].row(p), evidence.probes[d].row(q)));
        left -= links(q, 0) * links(q, 0);
      }
      const auto scale = static_cast<float>(1 / std::sqrt(std::max(left, 1e-3)));
      for (Matrix* rows : {&evidence.probes[d], &evidence.residuals[d]}) {
        add_combination(rows->row(p), *rows, links, 0);
        for (float& value : rows->row(p)) value *= scale;
      }
    }
    evidence.drive[d] = column_energies(evidence.probes[d], evidence.shape.inputs(d));
  }
  return evidence;
}

}  // namespace fewread::decoders
