#include "decoders/check/more_reads.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"

namespace fewread::decoders {
namespace {

constexpr int kMostFullReadouts = 2;
/// Lines that are driven alone, to tell a crowd of faults from a wrong reference.
constexpr int kSampledLines = 4;
/// Further reads, where there are too few to fit the channels' errors.
constexpr int kReadsToMend = 6;
/// A forecast is rough, so it must clear the bar by this much.
constexpr double kMarginOfForecast = 0.015;
/// Two checks double the variance, and the later one's estimate of it varies.
constexpr double kVarianceOfTwoChecks = 2.4;
/// The probes of a saved check must also tell the cells of a line apart.
constexpr double kLeastSavedReads = 12;
/// The posterior needs about this many reads for each fault on a line, and is slow beyond this many in all.
constexpr double kReadsPerCrowdedFault = 16;
constexpr double kMostCrowdedReads = 160;

/// The dense reads that would drive most lines as much as these probes do.
double as_dense_reads(const Matrix& probes) {
  std::vector<float> drive(probes.cols());
  for (int p = 0; p < probes.rows(); ++p) {
    const float scale = static_cast<float>(probes.cols()) / (energy(probes.row(p)) + 1e-30F);
    for (int j = 0; j < probes.cols(); ++j) drive[j] += scale * probes(p, j) * probes(p, j);
  }
  return probes.rows() == 0 ? 0 : median({drive.begin(), drive.end()});
}

/// A probe that is read again shows which part of the error is fresh.
Matrix first_probe_again(const Readings& readings) {
  const Matrix& probes = readings.probes.forward;
  return probes.block({}, {std::min(1, probes.rows()), probes.cols()});
}

}  // namespace

MoreReads::MoreReads(const CheckPlan& plan, Shape shape, bool forward_only, int calibration_reads, Stream stream)
    : shape_(shape),
      forward_only_(forward_only),
      serves_later_check_(plan.serves_later_check),
      narrow_(forward_only || shape.cols <= shape.rows ? Direction::Forward : Direction::Transposed),
      limit_(
          std::min(plan.most_reads.value_or(INT32_MAX), kMostFullReadouts * shape.inputs(narrow_) - calibration_reads)),
      limited_by_user_(limit_ == plan.most_reads),
      stream_(stream) {}

Both<double> MoreReads::shared_out(double reads) const {
  if (!forward_only_ && !one_way_) return {reads / 2, reads / 2};
  Both<double> shares;
  shares[narrow_] = reads;
  return shares;
}

std::optional<int> MoreReads::reads_to_decide(const Review& review, const Noise& noise, int from, double margin) const {
  for (int reads = from; reads < limit_;) {
    reads = std::min(limit_, reads + std::max(4, reads / 4 * 2));
    if (review.forecast(shared_out(reads), noise).enough(reads < limit_ ? margin : 0)) return reads;
  }
  return std::nullopt;
}

MoreReads::Step MoreReads::dense_probes(int count) {
  // Rows of a Hadamard matrix in a random order, with random signs on its columns: they part the lines as random
  // probes do, and all of them together are a full readout.
  Step step;
  const auto transposed = static_cast<int>(shared_out(count).transposed);
  for (const Direction d : kDirections) {
    const int lines = shape_.inputs(d);
    const auto order = static_cast<int>(std::bit_ceil(static_cast<unsigned>(lines)));
    Matrix& probes = step.probes[d] = Matrix(d == Direction::Forward ? count - transposed : transposed, lines);
    for (int p = 0; p < probes.rows(); ++p, ++dealt_[d]) {
      const Stream own = stream_.child(name_of(d)).child(dealt_[d] / order);
      const auto row = static_cast<unsigned>(Draws(own).distinct(order, order)[dealt_[d] % order]);
      const std::vector<std::int64_t> columns = Draws(own.child("columns")).distinct(lines, order);
      own.child("signs").fill_signs(probes.row(p));
      for (int j = 0; j < lines; ++j)
        probes(p, j) *= std::popcount(row & static_cast<unsigned>(columns[j])) % 2 == 0 ? 1 : -1;
    }
  }
  return step;
}

MoreReads::Step MoreReads::for_later_check(const Review& review, const Readings& readings) {
  const Noise& now = review.left().fit.noise;
  // The fixed error cancels, and a tenth of it may be fresh.
  const Noise later{kVarianceOfTwoChecks * now.cell, kVarianceOfTwoChecks * now.output, 0};
  const Both<double> dense{as_dense_reads(readings.probes.forward), as_dense_reads(readings.probes.transposed)};
  const auto held = static_cast<int>(std::lround(dense.forward + dense.transposed));
  if (held >= kLeastSavedReads && review.forecast(dense, later).enough(kMarginOfForecast)) return {};
  const std::optional<int> wanted = reads_to_decide(review, later, held, 2 * kMarginOfForecast);
  if (!wanted) return {};
  return dense_probes(std::min(std::max<int>(*wanted, kLeastSavedReads) - held, limit_ - readings.count()));
}

double MoreReads::healthy_variance(const Review& review, const Readings& readings) const {
  const Leftover& left = review.left();
  const Matrix& probes = readings.probes.forward;
  const double top = left.reference->top();
  std::vector<std::pair<Cell, double>> cells;
  std::vector<double> squares;
  // A spoilt read that was left out moves the others up, and these are near the end.
  const int dropped = probes.rows() - left.residuals.forward.rows();
  for (int p = dropped; p < probes.rows(); ++p) {
    if (std::ranges::count(probes.row(p), 0) != probes.cols() - 1) continue;
    const int col = arg_max(probes.row(p));
    for (int row = 0; row < shape_.rows; ++row) {
      cells.emplace_back(Cell{row, col}, left.residuals.forward(p - dropped, row) / top);
      squares.push_back(std::pow(cells.back().second, 2));
    }
  }
  if (cells.empty()) return left.fit.noise.cell + left.fit.noise.fixed;
  const double error = std::sqrt(median(squares) / kMedianOfSquaredNormal);
  squares.clear();
  for (const auto& [cell, departure] : cells) {
    const auto explains = [&, at = cell, seen = departure](const StuckMode& mode) {
      return std::abs(seen - left.deviation(mode, at)) < 3 * error + 0.05 * std::abs(seen);
    };
    if (std::abs(departure) < 4 * error || std::ranges::none_of(left.reference->cells().modes, explains))
      squares.push_back(departure * departure);
  }
  return std::max(0.0, mean(squares) * top * top - left.fit.noise.output);
}

MoreReads::Step MoreReads::next(const Review& review, const Readings& readings) {
  const int taken = readings.count();
  const int spare = limit_ - taken;
  const Obstacle obstacle = review.obstacle();
  const Leftover& left = review.left();
  const double top = left.reference->top();
  why_.reset();
  if (obstacle == Obstacle::Defect && review.lacks_reads_to_mend())
    return dense_probes(std::clamp(spare, 0, kReadsToMend));
  if (obstacle == Obstacle::Defect || obstacle == Obstacle::NothingVisible) return {};
  const bool decided = obstacle == Obstacle::None;
  // Orthogonal probes in one direction cannot tell whether the error is fixed, and a fixed error can pass for faults.
  const double of_cell = left.fit.noise.cell + left.fit.noise.fixed;
  const bool unknown_share = left.fit.noise.fixed == 0 && left.fit.fixed_high > 0.8 * of_cell;
  if (decided && unknown_share && spare > 0 && !review.answer().map.cells.empty() && !std::exchange(repeated_, true))
    return {.probes = {.forward = first_probe_again(readings)}};
  if (decided && (review.large_unlisted() < 0.5 || idle_rounds_ > 0))
    return serves_later_check_ && spare > 0 ? for_later_check(review, readings) : Step{};

  Noise noise = left.fit.noise;
  const double predicted = std::pow(left.reference->spread(), 2);
  const bool hidden = obstacle == Obstacle::NotSparse || obstacle == Obstacle::FixedError;
  if (hidden && review.smooth_field()) return {};
  const bool may_be_fixed = noise.fixed > 2 * predicted + noise.cell / 2 || unknown_share;
  bool sparse = obstacle != Obstacle::NotSparse;
  bool early = false;
  one_way_ = noise.fixed > noise.cell && !serves_later_check_;
  if (may_be_fixed && !decided) {
    // Faults that are not yet found look like a fixed error in dense reads, but not on a line that is driven alone.
    if (!sampled_ && spare > kSampledLines + 1 &&
        (obstacle == Obstacle::NotSparse || !reads_to_decide(review, noise, taken, kMarginOfForecast))) {
      sampled_ = true;
      Step step{.probes = {.forward = Matrix(kSampledLines, shape_.cols)}};
      for (int p = 0; p < kSampledLines; ++p)
        step.probes.forward(p, (2 * p + 1) * shape_.cols / (2 * kSampledLines)) = 1;
      step.probes.forward.append(first_probe_again(readings));
      return step;
    }
    const double healthy = sampled_ ? healthy_variance(review, readings) : of_cell;
    // The faults that are not yet found may be all that makes the tile seem dense.
    const bool healthy_near = sampled_ && healthy < std::pow(kDenseSpread * top, 2);
    sparse = sparse || (healthy_near && taken < shape_.inputs(narrow_));
    // In so few reads they also pass for a heavy tail of the healthy cells, which would make the forecast hopeless.
    early = healthy_near && taken < kEarlyShareOfReadout * shape_.inputs(narrow_);
    if (healthy < noise.cell + noise.fixed / 3 && noise.fixed > noise.cell / 2) {
      const double faults =
          (of_cell - healthy) / top / top / review.possible().mean_square() * static_cast<double>(shape_.cells()) +
          static_cast<double>(review.answer().map.cells.size());
      const double needed = std::max(2.0 * taken, kReadsPerCrowdedFault * faults / std::min(shape_.rows, shape_.cols));
      const int full = static_cast<int>(std::bit_ceil(static_cast<unsigned>(shape_.inputs(narrow_))));
      if (needed > std::min(kMostCrowdedReads, 0.6 * full) &&
          spare >= (noise.output > noise.cell ? full : shape_.inputs(narrow_)))
        return {.full_readout = narrow_};
      return dense_probes(std::clamp(static_cast<int>(needed) - taken, 0, std::max(0, spare)));
    }
    noise.fixed = std::min(noise.fixed, std::max(0.0, healthy - noise.cell));
  }

  const std::optional<int> wanted = reads_to_decide(review, noise, taken, kMarginOfForecast);
  if (!wanted && early) return dense_probes(std::min(spare, taken));
  if (!wanted || (!sparse && sampled_)) {
    if (decided || limited_by_user_) return {};
    if (hidden || noise.fixed > noise.cell) {
      why_ = review.fixed_error();
    } else if (obstacle == Obstacle::Noise) {
      why_ = {
          "noise",
          fmt::format("At a noise of {:.2g}% of the largest weight, even two full readouts would miss too many faults. "
                      "Average each read, give more --reads, or raise --visible.",
                      100 * review.answer().noise)};
    }
    return {};
  }
  // Where the noise already allows a decision, the model may be what is wrong, so the check does not try for long.
  constexpr int kMostIdleRounds = 3;
  const bool weak = hidden || obstacle == Obstacle::Noise;
  if (!weak && ++idle_rounds_ > kMostIdleRounds) return {};
  return dense_probes(std::min(spare, std::max(*wanted, hidden || idle_rounds_ > 1 ? 2 * taken : 0) - taken));
}

Answer MoreReads::explain(Answer answer) const {
  if (why_ && !answer.map.decided) answer.causes.front() = *why_;
  return answer;
}

}  // namespace fewread::decoders
