#include "decoders/check/defects.hpp"

#include <algorithm>
#include <cmath>

#include <utility>
#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/check/causes.hpp"
#include "decoders/check/channel_regression.hpp"
#include "decoders/constants.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

constexpr std::array kChannelErrors{ChannelError::Offset, ChannelError::Gain};
/// The logarithm of a median of n squared normal values has the standard error 2.33 / sqrt(n).
constexpr double kErrorOfMedian = 2.33;
constexpr double kMostSpoiltShare = 0.25;
constexpr double kMostPinnedShare = 0.25;
/// A channel's error is fitted only if this many reads are left over.
constexpr int kSpareReads = 3;
/// In squared standard errors: noise gives this on one line in 10^8.
constexpr double kPlainError = 33;
constexpr double kSmooth = 0.5;

double median_square(std::span<const float> values) {
  std::vector<double> squares;
  for (const double value : values) squares.push_back(value * value);
  return median(std::move(squares));
}

double median_square_about_middle(std::span<const float> values) {
  const auto middle = static_cast<float>(median({values.begin(), values.end()}));
  std::vector<float> departures(values.begin(), values.end());
  for (float& departure : departures) departure -= middle;
  return median_square(departures);
}

/// Healthy cells may each be off in proportion to their weights. A gain fitted to a line then explains the weights'
/// kurtosis times what an even error would give, in that share of a cell's measured variance which is fixed.
double excess_of_wandering(const Noise& noise, int reads, int inputs) {
  constexpr double kKurtosisOfWeights = 5;  // of trained networks
  const double share =
      noise.fixed * reads / (noise.fixed * std::max(reads, inputs) + noise.cell * inputs + noise.output);
  return noise.fixed > 0 ? 1 + (kKurtosisOfWeights - 1) * share : 1;
}

/// The leftover's own cells, refitted, and on each loud line the cell that explains most, if that is plain.
FaultMap plain_faults(const Leftover& left) {
  const float top = left.reference->top();
  FaultMap map;
  std::set<Cell> taken;
  for (const Candidate& fault : left.level.sure) {
    map.cells.push_back({fault.cell, fault.deviation * top});
    taken.insert(fault.cell);
  }
  Evidence evidence = left.evidence;
  for (const Direction d : kDirections) {
    for (int line = 0; line < left.shape().outputs(d); ++line) {
      if (left.loudness[d][line] == 1) continue;
      const BestInput best = best_input(evidence, {d, line});
      const Cell cell = Cell::at(d, line, best.input);
      if (best.score < kPlainError || !taken.insert(cell).second) continue;
      const auto deviation = static_cast<float>(evidence.correlation(cell) / evidence.strength(cell));
      map.cells.push_back({cell, deviation * top});
      evidence.subtract(cell, deviation);
    }
  }
  return map;
}

}  // namespace

bool Defects::any() const {
  return std::ranges::any_of(kDirections, [&](Direction d) {
    return !found_[d].spoilt.empty() || found_[d].pinned_share > 0 || !found_[d].channels.empty();
  });
}

bool Defects::find(const Readings& readings, const Leftover& left) {
  // Without read noise, the residuals are the rounding of the weights, which may be smooth.
  const bool noisy = left.fit.noise.cell + left.fit.noise.fixed > std::pow(2e-3 * left.reference->top(), 2);
  lines_shifted_ = noisy && std::ranges::any_of(kDirections, [&](Direction d) {
                     return !left.crossed[d] && shifts_lines(readings.probes[d], left.residuals[d], left.weights[d]);
                   });
  // An earlier kind would pass for a later one, so each waits until those are mended.
  for (const auto search : {&Defects::find_spoilt_reads, &Defects::find_pins, &Defects::find_channels}) {
    bool found = false;
    for (const Direction d : kDirections) {
      if (readings.outputs[d].rows() > 0 && readings.outputs[d].cols() >= kLinesForTypical && !left.crossed[d])
        found = (this->*search)(d, readings, left) || found;
    }
    if (found) return true;
  }
  return false;
}

bool Defects::find_spoilt_reads(Direction d, const Readings& readings, const Leftover& left) {
  const Matrix& residuals = left.residuals[d];
  const double times = std::max(4.0, std::exp(5 * kErrorOfMedian / std::sqrt(residuals.cols())));
  const double floor = std::pow(1e-3 * left.reference->top(), 2) + std::pow(readings.range[d].step * left.unit, 2);
  std::vector<int> places;  // of these reads among the original ones
  for (int place = 0; std::ssize(places) < residuals.rows(); ++place) {
    if (!found_[d].spoilt.contains(place)) places.push_back(place);
  }
  // Whatever the noise, a read's variance is at most another's times the larger of 1 and the ratio of their drives.
  const auto usual_square = [&](int p, const auto& square_of) {
    constexpr int kRivals = 7;
    const double drive = energy(readings.probes[d].row(p));
    std::vector<double> bounds;
    for (const Direction other : kDirections) {
      const int count = left.crossed[other] ? 0 : readings.probes[other].rows();
      for (int q = 0; q < count; q += count / (kRivals + 1) | 1) {
        const double rival = energy(readings.probes[other].row(q));
        if ((other != d || q != p) && rival > 0)
          bounds.push_back(square_of(left.residuals[other].row(q)) * std::max(1.0, drive / rival));
      }
    }
    return bounds.size() < 2 ? INFINITY : median(std::move(bounds)) + floor;
  };
  const size_t before = found_[d].spoilt.size();
  for (int p = 0; p < residuals.rows(); ++p) {
    const std::span<const float> outputs = readings.outputs[d].row(p);
    const bool constant = std::ranges::adjacent_find(outputs, std::not_equal_to<>()) == outputs.end();
    // A field that shifts lines shows most in the reads whose probes have the largest sums.
    if (lines_shifted_ && !constant) continue;
    // A quick test first: a spoilt read is above the noise, although it raises that itself.
    const auto noise = static_cast<float>(left.fit.noise.variance(energy(readings.probes[d].row(p))));
    if (!constant && energy(residuals.row(p)) < 1.5F * noise * static_cast<float>(residuals.cols())) continue;
    // Cells may have been listed to explain a read of one value, which noise would never leave.
    std::vector<float> unexplained(residuals.row(p).begin(), residuals.row(p).end());
    for (const Candidate& fault : left.level.sure) {
      if (constant && readings.range[d].step == 0)
        unexplained[fault.cell.output(d)] +=
            fault.deviation * left.reference->top() * readings.probes[d](p, fault.cell.input(d));
    }
    // An error of the channels' gains shows most in the reads with the largest outputs, but stays small beside them.
    std::vector<float> fitted;
    left.fitted_outputs(d, p, readings, fitted);
    const double square = median_square(unexplained);
    if (square <= 0.04 * median_square(fitted)) continue;
    // An error that all outputs share is one draw a read, so it varies far more from read to read.
    constexpr double kTimesOfSharedError = 100;
    if (square > (constant ? 1 : kTimesOfSharedError) * usual_square(p, median_square) ||
        median_square_about_middle(unexplained) > times * usual_square(p, median_square_about_middle))
      found_[d].spoilt.insert(places[p]);
  }
  const double all = readings.probes.forward.rows() + readings.probes.transposed.rows() + static_cast<double>(before);
  if (static_cast<double>(found_[d].spoilt.size()) > std::max(1.0, kMostSpoiltShare * all)) mendable_ = false;
  return found_[d].spoilt.size() > before;
}

bool Defects::find_pins(Direction d, const Readings& readings, const Leftover& left) {
  if (found_[d].pinned_share > 0) return false;
  const Matrix& outputs = readings.outputs[d];
  const std::span<const float> values = outputs.values();
  const auto [least, most] = extremes(values);
  // A limit is the same on both sides, as a rule, so its two sides vouch for each other.
  int pinned = 0;
  for (const bool high : {false, true}) {
    const float pin = high ? most : least;
    const auto count = count_equal(values, pin);
    if (readings.range[d].clipped(pin) || (count < 2 && least != -most)) continue;
    // A coarse converter leaves ties too, but only clipping leaves them short of the fit.
    double shortfall = 0;
    std::set<int> lines;
    for (size_t n = 0; n < values.size(); ++n) {
      if (values[n] != pin) continue;
      const int p = static_cast<int>(n / outputs.cols());
      lines.insert(static_cast<int>(n % outputs.cols()));
      const double error = std::sqrt(left.fit.noise.variance(energy(readings.probes[d].row(p))));
      shortfall += (high == (left.unit > 0) ? -1 : 1) * left.residuals[d].values()[n] / error;
    }
    const bool one_dead_channel = lines.size() == 1 && count > 2;
    if (one_dead_channel || shortfall < 3.5 * std::sqrt(count) || shortfall < 0.7 * count) continue;
    (high ? found_[d].high : found_[d].low) = pin;
    pinned += count;
  }
  if (pinned > 0 && least == -most) {
    found_[d].low = least;
    found_[d].high = most;
    pinned = count_equal(values, least) + count_equal(values, most);
  }
  found_[d].pinned_share = pinned / static_cast<double>(values.size());
  if (found_[d].pinned_share > kMostPinnedShare) mendable_ = false;
  return pinned > 0;
}

bool Defects::find_channels(Direction d, const Readings& readings, const Leftover& left) {
  const int reads = readings.outputs[d].rows();
  const int lines = readings.outputs[d].cols();
  if (reads < kSpareReads || lines_shifted_) return false;
  const double plain_excess = std::exp(4.5 * kErrorOfMedian * std::sqrt((1 + 0.3 / (reads - 1)) / lines));
  // A cell may stand in for a single channel's error, so that is sought without the map's cells too.
  std::optional<Evidence> bare;
  const float loudest = std::ranges::max(left.loudness[d]);
  if (loudest > 1 && (loudest - 1) * static_cast<float>(reads) > kPlainError * (1 + reads / 32.0)) {
    bare = Evidence{left.shape(), readings.probes, left.residuals};
    for (const Candidate& fault : left.level.sure) bare->subtract(fault.cell, -fault.deviation * left.reference->top());
  }
  bool found = false;
  for (const ChannelError kind : kChannelErrors) {
    const ChannelRegression fit(kind, d, readings, left, left.residuals[d]);
    ChannelErrors errors = found_[d].channels.contains(kind) ? found_[d].channels[kind] : ChannelErrors{};
    if (errors.shared > 0) continue;
    const double unit = kind == ChannelError::Gain
                            ? 1
                            : std::abs(left.unit) * std::sqrt(energy(readings.outputs[d].values()) / (reads * lines));
    const size_t before = errors.lines.size();
    const double of_cells =
        kind == ChannelError::Gain ? excess_of_wandering(left.fit.noise, reads, left.shape().inputs(d)) : 1;
    if (const double excess = fit.excess(); excess > plain_excess * of_cells) {
      if (kind == ChannelError::Gain && fit.smoothness() > kSmooth) {
        smooth_gains_ = true;
        continue;
      }
      std::vector<float> sizes(lines);
      for (int line = 0; line < lines; ++line) sizes[line] = fit.error(line);
      errors.shared = 1 - 1 / excess;
      errors.size = std::sqrt(errors.shared * median_square(sizes) / kMedianOfSquaredNormal) / unit;
    } else if (bare && reads > kSpareReads) {
      const ChannelRegression alone(kind, d, readings, left, bare->residuals[d]);
      const double quiet = chi_square_threshold(reads - 1, 1e-3);
      for (int line = 0; line < lines; ++line) {
        const ChannelRegression& better = alone.unexplained(line) < fit.unexplained(line) ? alone : fit;
        // The last test keeps out a missed fault whose outputs point the same way by accident.
        const double rest = better.unexplained(line);
        if (left.loudness[d][line] == 1 || rest > quiet || fit.energies[line] - rest < kPlainError ||
            std::pow(rest / better.energies[line], (reads - 1) / 2.0) > 1e-4)
          continue;
        errors.lines.insert(line);
        errors.size = std::max(errors.size, std::abs(better.error(line)) / unit);
      }
    }
    if (errors.shared == 0 && errors.lines.size() == before) continue;
    found_[d].channels[kind] = std::move(errors);
    if (reads < kSpareReads + std::ssize(found_[d].channels)) lacks_reads_ = true;
    found = true;
  }
  return found;
}

Readings Defects::mend(const Readings& readings, const Reference& reference) {
  Readings mended = readings;
  for (const Direction d : kDirections) {
    mended.probes[d] = readings.probes[d].without_rows(found_[d].spoilt);
    mended.outputs[d] = readings.outputs[d].without_rows(found_[d].spoilt);
  }
  const Both<Matrix> expected = expected_of(mended.probes, reference);
  const Both<Matrix> original = mended.outputs;
  // The errors and the faults are fitted in turn, or the errors would take up a part of each fault. A decoder's map of
  // the defective reads is no start for that, since it holds cells that stand in for the errors.
  constexpr int kRounds = 10;
  FaultMap faults;
  for (int round = 0; round < kRounds; ++round) {
    Leftover left(mended, expected, reference, faults, {});
    if (round > 0) faults = plain_faults(left);
    for (const Direction d : kDirections) {
      add_scaled(left.residuals[d].values(), -left.unit, mended.outputs[d].values());
      add_scaled(left.residuals[d].values(), left.unit, original[d].values());
      mended.outputs[d] = original[d];
      if (original[d].rows() > 0) mend_outputs(d, mended, left);
    }
  }
  return mended;
}

void Defects::mend_outputs(Direction d, Readings& readings, const Leftover& left) {
  const OfDirection& own = found_[d];
  Matrix& outputs = readings.outputs[d];
  Matrix residuals = left.residuals[d];
  Matrix changes(outputs.shape());
  // A pinned output says only that the true one lay beyond it.
  for (size_t n = 0; n < outputs.values().size(); ++n) {
    const float output = outputs.values()[n];
    const float excess = residuals.values()[n] / left.unit;
    if ((output >= own.high && excess < 0) || (output <= own.low && excess > 0))
      changes.values()[n] = -std::exchange(residuals.values()[n], 0);
  }
  double reads_left = outputs.rows() * (1 - own.pinned_share);
  for (const auto& [kind, errors] : own.channels) {
    const ChannelRegression fit(kind, d, readings, left, residuals);
    for (int p = 0; p < outputs.rows(); ++p) {
      std::vector<float> fitted;
      left.fitted_outputs(d, p, readings, fitted);
      for (int line = 0; line < outputs.cols(); ++line) {
        const auto share = static_cast<float>(errors.lines.contains(line) ? 1 : errors.shared);
        const float error = share * fit.error(line);
        // A gain scales the line's noise and faults too. One near 0 is a dead channel, which no division mends.
        const float before = residuals(p, line);
        residuals(p, line) =
            kind == ChannelError::Offset ? before - error : (before - error * fitted[line]) / std::max(0.3F, 1 + error);
        changes(p, line) += residuals(p, line) - before;
      }
    }
    reads_left -= errors.shared;
  }
  add_scaled(outputs.values(), 1 / left.unit, changes.values());

  // The fits take this share from the signal, and as much from the noise that is then seen.
  const Matrix& probes = readings.probes[d];
  kept_[d].assign(probes.cols(), static_cast<float>(std::pow(std::max(0.0, reads_left) / outputs.rows(), 2)));
  const auto offsets = own.channels.find(ChannelError::Offset);
  if (offsets == own.channels.end() || offsets->second.shared == 0) return;
  // An offset takes the constant part of a line's levels, which is half of it where probes have one sign.
  const std::vector<float> energies = column_energies(probes, probes.cols());
  const auto reads = static_cast<float>(probes.rows());
  for (int input = 0; input < probes.cols(); ++input) {
    float sum = 0;
    for (int p = 0; p < probes.rows(); ++p) sum += probes(p, input);
    kept_[d][input] *= std::max(0.0F, reads - sum * sum / (energies[input] + 1e-30F)) / (reads - 1);
  }
}

std::vector<Cause> Defects::causes(bool mended) const {
  std::vector<Cause> causes;
  for (const Direction d : kDirections) {
    const OfDirection& own = found_[d];
    if (!own.spoilt.empty()) causes.push_back(bad_reads(d, own.spoilt, mended));
    if (own.pinned_share > 0) causes.push_back(clipping(d, own.pinned_share, mended));
    for (const auto& [kind, errors] : own.channels) causes.push_back(channel_errors(d, kind, errors, mended));
  }
  return causes;
}

}  // namespace fewread::decoders
