#include "decoders/bayes/dead_lines.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/vector_math.hpp"
#include "decoders/constants.hpp"
#include "decoders/line_kernels.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

/// Each read's mean square over the quiet lines, and `least` more.
std::vector<double> quiet_variances(const Matrix& reads, const std::vector<float>& weights, double least) {
  std::vector<double> variances(reads.rows(), least);
  const double quiet_lines = std::reduce(weights.begin(), weights.end(), 0.0);
  std::vector<float> weighted(weights.size());
  for (int p = 0; p < reads.rows(); ++p) {
    std::ranges::transform(reads.row(p), weights, weighted.begin(), std::multiplies<>());
    variances[p] += dot(weighted, reads.row(p)) / quiet_lines;
  }
  return variances;
}

/// A line's sum of squares about its own mean, in units of each read's variance.
double variation(const Matrix& reads, int line, const std::vector<int>& among, const std::vector<double>& variances) {
  double precision = 0, sum = 0, squares = 0;
  for (const int p : among) {
    const double value = reads(p, line) - reads(among.front(), line);
    precision += 1 / variances[p];
    sum += value / variances[p];
    squares += value * value / variances[p];
  }
  return squares - sum * sum / precision;
}

/// What is left of a line's squared residuals, in units of each read's variance, after the cell that explains most.
double beyond_one_cell(const Matrix& probes, const Matrix& residuals, int line, const std::vector<double>& variances) {
  std::vector<float> correlations(probes.cols());
  std::vector<float> strengths(probes.cols());
  double squares = 0;
  for (int p = 0; p < probes.rows(); ++p) {
    const auto weight = static_cast<float>(1 / variances[p]);
    squares += weight * residuals(p, line) * residuals(p, line);
    add_scaled(correlations, weight * residuals(p, line), probes.row(p));
    add_products(strengths, weight, probes.row(p), probes.row(p));
  }
  square_and_divide(correlations, strengths, 0);
  return squares - max_abs(correlations);
}

bool stuck_on_one_rail(const Matrix& probes, const Matrix& residuals, Line line, const std::vector<double>& variances,
                       const std::vector<double>& sums, const Prior& prior) {
  if (probes.rows() < kLeastReadsOfLine - 1) return false;
  const CellModel& model = prior.reference->cells();
  std::vector<float> scratch;
  // The last test bounds the chance that the outputs of a few faults would point so nearly the same way by accident.
  return std::ranges::any_of(model.modes, [&](const StuckMode& mode) {
    double before = 0;
    double after = 0;
    const RailDeviations rail = prior.deviations(mode, line, scratch);
    for (int p = 0; p < probes.rows(); ++p) {
      const double stuck =
          prior.reference->top() * (rail.offset * sums[p] + rail.slope * dot(probes.row(p), rail.values));
      before += std::pow(residuals(p, line.index), 2) / variances[p];
      after += std::pow(residuals(p, line.index) - stuck, 2) / variances[p];
    }
    const double unexplained = after / before;
    return after < 3 * probes.rows() + 6 && std::pow(unexplained, (probes.rows() - 1) / 2.0) < kChanceOfAccident;
  });
}

}  // namespace

void find_dead_lines(const Probes& probes, const Both<Matrix>& residuals, const LineWeights& weights,
                     const Prior& prior, std::vector<Line>& dead) {
  const double top = prior.reference->top() * largest_deviation(*prior.reference) / 2;
  for (const Direction d : kDirections) {
    const Matrix& reads = residuals[d];
    if (reads.rows() == 0) continue;
    const std::vector<double> variances = quiet_variances(reads, weights[d], std::pow(1e-3 * top, 2));
    std::vector<double> sums(reads.rows());
    for (int p = 0; p < reads.rows(); ++p) sums[p] = std::reduce(probes[d].row(p).begin(), probes[d].row(p).end());
    for (int index = 0; index < reads.cols(); ++index) {
      const Line line{d, index};
      if (weights[d][index] > 0 || std::ranges::count(dead, line) > 0) continue;
      double square = 0;
      double loudness = 0;
      bool huge = false;
      for (int p = 0; p < reads.rows(); ++p) {
        const double own = std::pow(reads(p, index), 2);
        square += own / reads.rows();
        loudness += own / variances[p] / reads.rows();
        huge = huge || own > std::max(std::pow(kHugeOutput * top, 2), 36 * variances[p]);
      }
      if (loudness < kLoudness) continue;
      if (huge || square > kHugeMeanSquare * top * top ||
          stuck_on_one_rail(probes[d], reads, line, variances, sums, prior))
        dead.push_back(line);
    }
  }
}

void find_silent_lines(const Probes& probes, const Both<Matrix>& outputs, float unit, const Both<Matrix>& residuals,
                       const LineWeights& weights, std::vector<Line>& dead) {
  for (const Direction d : kDirections) {
    // One stuck cell can silence a line where few lines are driven.
    const std::vector<int> dense = dense_among(probes[d]);
    const int reads = static_cast<int>(dense.size());
    if (reads < kLeastReadsOfLine - 1) continue;
    std::vector<double> variances;
    for (int index = 0; index < outputs[d].cols(); ++index) {
      if (weights[d][index] > 0 && outputs[d](dense[0], index) != outputs[d](dense[1], index)) continue;
      if (variances.empty())
        variances = quiet_variances(residuals[d], weights[d], 1e-12 * energy(outputs[d].row(0)) * unit * unit + 1e-30);
      const double seen = variation(outputs[d], index, dense, variances) * unit * unit;
      const double lacking = variation(residuals[d], index, dense, variances);
      // As for a rail, the last test bounds the chance that faults cancel the line's outputs so nearly by accident.
      const double quiet = 3 * reads + 6;
      if (!(lacking > kLoudness * reads && seen < quiet &&
            std::pow(seen / lacking, (reads - 2) / 2.0) < kChanceOfAccident))
        continue;
      // A line of one large weight falls silent when that cell sticks off, but keeps its noise.
      if (seen > 0 && beyond_one_cell(probes[d], residuals[d], index, variances) < quiet) continue;
      if (std::ranges::count(dead, Line{d, index}) == 0) dead.push_back({d, index});
    }
  }
}

void remove_line(Evidence& reads, Line line) {
  for (int p = 0; p < reads.residuals[line.sensed].rows(); ++p) reads.residuals[line.sensed](p, line.index) = 0;

  const Direction d = opposite(line.sensed);
  Matrix kept_probes(0, reads.probes[d].cols());
  Matrix kept_residuals(0, reads.residuals[d].cols());
  std::optional<std::array<Matrix, 2>> carrier;  // the probe that drives the line, and its residuals
  for (int p = 0; p < reads.probes[d].rows(); ++p) {
    std::array read{reads.probes[d].block({p, 0}, {1, kept_probes.cols()}),
                    reads.residuals[d].block({p, 0}, {1, kept_residuals.cols()})};
    const float drive = read[0](0, line.index);
    if (drive != 0 && !carrier) {
      carrier = std::move(read);
      continue;
    }
    if (drive != 0) {
      const float carried = (*carrier)[0](0, line.index);
      const float length = std::hypot(carried, drive);
      for (const int part : {0, 1}) {
        const Matrix before = read[part];
        read[part] *= carried / length;
        add_scaled(read[part].values(), -drive / length, (*carrier)[part].values());
        (*carrier)[part] *= carried / length;
        add_scaled((*carrier)[part].values(), drive / length, before.values());
      }
      read[0](0, line.index) = 0;
    }
    kept_probes.append(read[0]);
    kept_residuals.append(read[1]);
  }
  reads.probes[d] = std::move(kept_probes);
  reads.residuals[d] = std::move(kept_residuals);
}

}  // namespace fewread::decoders
