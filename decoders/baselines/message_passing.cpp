#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "decoders/baselines/sparse_solver.hpp"
#include "decoders/builtin.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

Matrix squared(Matrix values) {
  for (float& value : values.values()) value *= value;
  return values;
}

/// Each cell's deviation has a mean and a variance, and each output sees their sums as a normal law. With its own
/// feedback taken out (Onsager's term), each cell then sees the outputs as one normal measurement.
class MessagePassing {
 public:
  MessagePassing(Evidence evidence, const Reference& reference, const Request& request, float damping)
      : evidence_(std::move(evidence)),
        damping_(damping),
        visible_(static_cast<float>(request.visible)),
        faults_(std::max(1, request.max_faults.value_or(1))),
        means_(evidence_.shape),
        variances_(evidence_.shape),
        stuck_(evidence_.shape) {
    const Shape shape = evidence_.shape;
    for (const StuckMode& mode : reference.cells().modes) {
      Matrix& deviations = rails_.emplace_back(mode.share, Matrix(shape)).second;
      for (int i = 0; i < shape.rows; ++i) {
        for (int j = 0; j < shape.cols; ++j) {
          deviations(i, j) = reference.cells().deviation(mode, {i, j}) / reference.top();
          variances_(i, j) += density() * mode.share * deviations(i, j) * deviations(i, j);
        }
      }
    }
    for (const Direction d : kDirections) {
      squares_[d] = squared(evidence_.probes[d]);
      slopes_[d] = precisions_[d] = Matrix(evidence_.residuals[d].shape());
    }
  }

  FaultMap solve() {
    constexpr int kMostIterations = 30;
    for (int iteration = 0; iteration < kMostIterations; ++iteration) {
      for (const Direction d : kDirections) update_outputs(d, iteration == 0 ? 0 : damping_);
      if (update_cells() < 0.01 && iteration > 2) break;
    }
    FaultMap map;
    for (int i = 0; i < stuck_.rows(); ++i) {
      for (int j = 0; j < stuck_.cols(); ++j) {
        if (stuck_(i, j) > 0.2F && std::abs(means_(i, j)) > visible_ / 4)
          map.cells.push_back({{i, j}, means_(i, j) / stuck_(i, j)});
      }
    }
    // With so few outputs on a line the normal law is rough, and lets false cells through. A refit takes those out. Its
    // bar is lower than a pursuit's, since the rails have already spoken for these cells.
    for (const Suspect& own : map.cells) evidence_.subtract(own.cell, own.deviation);
    refit(map.cells, evidence_, 0.85 * listing_threshold(evidence_.shape));
    return map;
  }

 private:
  float density() const {
    return static_cast<float>(std::min(0.25, faults_ / static_cast<double>(evidence_.shape.cells())));
  }

  /// The sum of each probe's entries times the cells' values, for each sensed line.
  static Matrix sums_of(Direction d, const Matrix& probes, const Matrix& cells) {
    Matrix sums(probes.rows(), cells.shape().outputs(d));
    for (int p = 0; p < probes.rows(); ++p) {
      for (int i = 0; i < cells.rows(); ++i) {
        if (d == Direction::Forward) {
          sums(p, i) = dot(cells.row(i), probes.row(p));
        } else {
          add_scaled(sums.row(p), probes(p, i), cells.row(i));
        }
      }
    }
    return sums;
  }

  void update_outputs(Direction d, float damping) {
    if (squares_[d].rows() == 0) return;
    const Matrix variances = sums_of(d, squares_[d], variances_);
    Matrix left = evidence_.residuals[d];
    left -= sums_of(d, evidence_.probes[d], means_);
    add_products(left.values(), 1, variances.values(), slopes_[d].values());
    // A line has too few faults for the predicted variance to hold, so its own residuals may raise it.
    const std::vector<float> energies = column_energies(left, left.cols());
    for (int p = 0; p < left.rows(); ++p) {
      for (int line = 0; line < left.cols(); ++line) {
        const float precision =
            1 / std::max(1 + variances(p, line), 0.5F * energies[line] / static_cast<float>(left.rows()));
        slopes_[d](p, line) = damping * slopes_[d](p, line) + (1 - damping) * left(p, line) * precision;
        precisions_[d](p, line) = damping * precisions_[d](p, line) + (1 - damping) * precision;
      }
    }
  }

  /// Returns the largest change in a mean.
  float update_cells() {
    const int cols = means_.cols();
    const float prior = density();
    float largest_change = 0;
    Matrix odds(static_cast<int>(rails_.size()), cols);
    for (int i = 0; i < means_.rows(); ++i) {
      std::vector<float> field(cols);
      std::vector<float> strength(cols);
      add_combination(strength, squares_.forward, precisions_.forward, i);
      add_combination(strength, precisions_.transposed, squares_.transposed, i);
      add_combination(field, evidence_.probes.forward, slopes_.forward, i);
      add_combination(field, slopes_.transposed, evidence_.probes.transposed, i);
      add_products(field, 1, strength, means_.row(i));
      for (int mode = 0; mode < odds.rows(); ++mode) {
        const float log_prior = std::log(prior * rails_[mode].first);
        const std::span<const float> rail = rails_[mode].second.row(i);
#pragma omp simd
        for (int j = 0; j < cols; ++j)
          odds(mode, j) =
              std::min(60.0F, std::max(-25.0F, log_prior + rail[j] * (field[j] - rail[j] * strength[j] / 2)));
      }
      exp_in_place(odds.values());
      largest_change = std::max(largest_change, update_row(i, odds));
    }
    return largest_change;
  }

  /// From the odds of each mode, which it spends.
  float update_row(int i, Matrix& odds) {
    const int cols = means_.cols();
    Matrix moments(3, cols);  // the odds' sum, and that times the deviation and times its square
    for (int mode = 0; mode < odds.rows(); ++mode) {
      for (int power = 0; power < 3; ++power) {
        add_scaled(moments.row(power), 1, odds.row(mode));
        std::ranges::transform(odds.row(mode), rails_[mode].second.row(i), odds.row(mode).begin(), std::multiplies<>());
      }
    }
    const float kept = damping_;
    float largest_change = 0;
#pragma omp simd reduction(max : largest_change)
    for (int j = 0; j < cols; ++j) {
      const float healthy = 1 / (1 + moments(0, j));
      const float mean = moments(1, j) * healthy;
      const float change = mean - means_(i, j);
      largest_change = std::max(largest_change, std::abs(change));
      // A damped mean is a mixture of the last law and this one, whose variance holds their difference.
      const float variance = std::max(0.0F, moments(2, j) * healthy - mean * mean) + kept * change * change;
      variances_(i, j) = kept * variances_(i, j) + (1 - kept) * variance;
      means_(i, j) += (1 - kept) * change;
      stuck_(i, j) = kept * stuck_(i, j) + (1 - kept) * (1 - healthy);
    }
    return largest_change;
  }

  Evidence evidence_;
  float damping_;
  float visible_;
  double faults_;
  Matrix means_;
  Matrix variances_;
  Matrix stuck_;                                 ///< probabilities
  std::vector<std::pair<float, Matrix>> rails_;  ///< each mode's share, and its deviation in each cell
  Both<Matrix> squares_;                         ///< of the probes' entries
  Both<Matrix> slopes_;                          ///< of each output's log likelihood
  Both<Matrix> precisions_;
};

}  // namespace

Method amp_method(Sides sides) {
  return tuned_method(
      "amp", "approximate message passing, with the rails as its prior", sides,
      {option::fraction("damping", "the share of each message that is kept from the last", 0, 0.95).by_default("0.3")},
      {"damping=0.3", "damping=0.6"}, [](const Settings& design) -> SparseSolver {
        return [damping = static_cast<float>(design.number("damping"))](Evidence evidence, const Reference& reference,
                                                                        const Request& request) {
          return MessagePassing(std::move(evidence), reference, request, damping).solve();
        };
      });
}

}  // namespace fewread::decoders
