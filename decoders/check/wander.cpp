#include "decoders/check/wander.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

/// From a normal law to about Student's t with 3 degrees of freedom, which measured RRAM has.
constexpr std::array kTails{0.0, 1.0 / 256, 1.0 / 64, 1.0 / 24, 1.0 / 9};
constexpr int kWidths = 5;
/// A departure counts as large if noise alone would give this many on the tile.
constexpr double kLargeByChance = 15;
/// The cells' scores depend on each other, and the noise is an estimate, so their likelihood counts for less.
constexpr double kTempering = 0.7;
constexpr size_t kMostDepartures = 4000;

double quiet_variance(const Leftover& left, Cell cell) {
  return 1 / (left.precision(Direction::Forward, cell.col) + left.precision(Direction::Transposed, cell.row) + 1e-6);
}

/// The cells that are measured more than `z` standard deviations out. Their lines are loud, and count in full.
std::vector<std::pair<Cell, Measurement>> large_departures(const Leftover& left, double z) {
  const Evidence& evidence = left.evidence;
  const int cols = left.shape().cols;
  std::vector<float> precisions(cols);
  std::vector<float> scales(cols);
  for (int col = 0; col < cols; ++col) {
    precisions[col] = static_cast<float>(left.precision(Direction::Forward, col));
    scales[col] = precisions[col] / (evidence.drive.forward[col] + 1e-30F);
  }
  const auto fixed = static_cast<float>(left.fixed);
  const auto limit = static_cast<float>(z * z);
  std::vector<std::pair<Cell, Measurement>> found;
  LineCorrelations by_forward(evidence, Direction::Forward, {.forward = true});
  LineCorrelations by_transposed(evidence, Direction::Forward, {.transposed = true});
  for (int row = 0; row < left.shape().rows && found.size() < kMostDepartures; ++row) {
    const std::span<const float> forward = by_forward.of(row);
    const std::span<const float> transposed = by_transposed.of(row);
    const auto crossing = static_cast<float>(left.precision(Direction::Transposed, row));
    const float scale = crossing / (evidence.drive.transposed[row] + 1e-30F);
    for (int col = 0; col < cols; ++col) {
      const float sum = forward[col] * scales[col] + transposed[col] * scale;
      const float precision = precisions[col] + crossing;
      if (sum * sum > limit * precision * (1 + fixed * precision))
        found.push_back({{row, col}, {sum / precision, 1 / precision}});
    }
  }
  return found;
}

}  // namespace

double Wander::square_of(Cell cell) const {
  double square = 0;
  for (int plane = 0; plane < std::ssize(cells_->planes); ++plane)
    square += std::pow(cells_->count(plane) * cells_->planes[plane].forward[cell], 2);
  return square;
}

void Wander::for_parts(const Law& law, Cell cell, double deviation, const auto& take) const {
  const std::vector<Both<Matrix>>& planes = cells_->planes;
  const bool negative = planes.size() > 1 && cells_->count(1) < 0 && planes[1].forward[cell] > planes[0].forward[cell];
  const int parts = law.tail > 0 && (negative ? -deviation : deviation) * law.side >= 0 ? kWidths : 1;
  double weights = 0;
  double variances = 0;
  double weight = 1;
  for (int part = 0; part < parts; ++part, weight *= law.tail) {
    weights += weight;
    variances += weight * (1 << 2 * part);
  }
  const double own = fixed_ * (1 - law.proportional + law.proportional * square_of(cell) / mean_square_);
  weight = 1 / weights;
  for (int part = 0; part < parts; ++part, weight *= law.tail)
    take(weight, own * weights / variances * (1 << 2 * part));
}

Wander::Wander(const Leftover& left, const std::vector<std::pair<Cell, Measurement>>& off_rail)
    : cells_(&left.reference->cells()), fixed_(left.fixed), laws_{{.weight = 1}} {
  const std::vector<Cell> sample = sample_cells(left.shape(), 128);
  for (const Cell cell : sample) mean_square_ += square_of(cell) / static_cast<double>(sample.size()) + 1e-30;
  if (!present()) return;

  const auto cells = static_cast<double>(left.shape().cells());
  const double z = two_sided_threshold(std::min(0.01, kLargeByChance / cells));
  std::vector<std::pair<Cell, Measurement>> departures = large_departures(left, z);
  departures.insert(departures.end(), off_rail.begin(), off_rail.end());
  // Faults that were missed, or that stick off the rails, are among them.
  const double of_faults = 0.1 * (static_cast<double>(left.level.sure.size()) + 1) / cells;

  // The likelihood of a Poisson process: the density at each large departure, less the count that is expected.
  laws_.clear();
  for (const double tail : kTails) {
    for (const double proportional : {0.0, 0.9}) {
      for (const int side : {0, 1, -1}) {
        if (tail > 0 || side == 0) laws_.push_back({tail, proportional, side});
      }
    }
  }
  for (Law& law : laws_) {
    for (const auto& [cell, measured] : departures) {
      double density = of_faults;
      for_parts(law, cell, measured.deviation, [&, own = measured](double weight, double variance) {
        density += weight * normal_density(own.deviation, own.variance + variance);
      });
      law.log_likelihood += kTempering * std::log(density);
    }
    double sign = 1;  // each cell of the sample stands for one side
    for (const Cell cell : sample) {
      const double error = quiet_variance(left, cell);
      for_parts(law, cell, sign = -sign, [&](double weight, double variance) {
        const double beyond = 2 * normal_below(-z * std::sqrt((error + fixed_) / (error + variance)));
        law.log_likelihood -= kTempering * weight * beyond * cells / static_cast<double>(sample.size());
      });
    }
  }
  const double best = std::ranges::max(laws_, {}, &Law::log_likelihood).log_likelihood;
  double total = 0;
  for (Law& law : laws_) total += law.weight = std::exp(law.log_likelihood -= best);
  for (Law& law : laws_) law.weight /= total;
  std::erase_if(laws_, [](const Law& law) { return law.weight < 1e-4; });
}

Wander::Density Wander::density(Cell cell, Measurement measured) const {
  Density sum{.value = 1e-300};
  for (const Law& law : laws_) {
    for_parts(law, cell, measured.deviation, [&](double weight, double variance) {
      const double part = law.weight * weight * normal_density(measured.deviation, measured.variance + variance);
      sum.value += part;
      sum.decay += part * std::abs(measured.deviation) / (measured.variance + variance);
    });
  }
  sum.decay /= sum.value;
  return sum;
}

Wander Wander::at_best(double fixed, bool normal) const {
  constexpr double kAllowed = -3;  // in nats
  Wander best = *this;
  best.fixed_ = fixed;
  best.laws_ = {normal ? Law{}
                       : *std::ranges::find_if(laws_, [](const Law& law) { return law.log_likelihood > kAllowed; })};
  best.laws_.front().weight = 1;
  return best;
}

}  // namespace fewread::decoders
