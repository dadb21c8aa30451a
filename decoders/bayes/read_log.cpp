#include "decoders/bayes/read_log.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vector_math.hpp"
#include "decoders/bayes/clipping.hpp"
#include "decoders/bayes/dead_lines.hpp"
#include "decoders/bayes/shorts.hpp"

namespace fewread::decoders {

void ReadLog::add(const Readings& readings) { add(readings, expected_of(readings.probes, reference_)); }

void ReadLog::add(const Readings& readings, const Both<Matrix>& expected) {
  const bool first = probes_.forward.rows() + probes_.transposed.rows() == 0;
  for (const Direction d : kDirections) {
    if (readings.probes[d].rows() == 0) continue;
    probes_[d].append(readings.probes[d]);
    outputs_[d].append(readings.outputs[d]);
    expected_[d].append(expected[d]);
    range_[d] = readings.range[d];
  }
  if (first && !reference_.measured()) unit_ = unit_of_outputs(outputs_, expected_);
}

bool ReadLog::clipped() const {
  return std::ranges::any_of(kDirections, [&](Direction d) { return range_[d].may_clip(outputs_[d].max_abs()); });
}

double ReadLog::least_output() const {
  return std::pow(std::max(range_.forward.step, range_.transposed.step) * unit_, 2) / 12;
}

Both<Matrix> ReadLog::subtract(const Prior& prior, const Noise& noise) {
  const float top = reference_.top();
  Evidence left{reference_.shape(), probes_};
  for (const Direction d : kDirections) {
    residuals_[d] = outputs_[d];
    residuals_[d] *= unit_;
    add_scaled(residuals_[d].values(), -prior.gain, expected_[d].values());
    for (int p = 0; p < probes_[d].rows() && prior.shift != 0; ++p) {
      const float common = prior.shift * top * std::reduce(probes_[d].row(p).begin(), probes_[d].row(p).end());
      for (float& residual : residuals_[d].row(p)) residual -= common;
    }
  }
  left.residuals = residuals_;
  for (const Candidate& cell : shorts_) left.subtract(cell.cell, cell.deviation * top);
  if (!shorts_.empty()) residuals_ = left.residuals;
  for (const Candidate& sure : prior.sure) left.subtract(sure.cell, sure.deviation * top);

  if (clipped()) {
    const Both<Matrix> fills = fill_clipped(left, outputs_, range_, unit_, noise, reference_);
    for (const Direction d : kDirections) {
      residuals_[d] += fills[d];
      left.residuals[d] += fills[d];
    }
  }
  return std::move(left.residuals);
}

bool ReadLog::fit_level(Prior& prior, const Both<Matrix>& left, const LineWeights& weights) const {
  // Weighted least squares of what is left on the expected output (e) and on the probe's sum (s), the output of a
  // shift.
  const double top = reference_.top();
  double ee = 0, es = 0, ss = 0, el = 0, sl = 0, outputs = 0;
  std::vector<float> weighted;
  for (const Direction d : kDirections) {
    const double lines = std::reduce(weights[d].begin(), weights[d].end(), 0.0);
    for (int p = 0; p < probes_[d].rows(); ++p, outputs += lines) {
      const auto weigh_row = [&](std::span<const float> row) {
        weighted.resize(row.size());
        std::ranges::transform(row, weights[d], weighted.begin(), std::multiplies<>());
      };
      const double sum = top * std::reduce(probes_[d].row(p).begin(), probes_[d].row(p).end());
      weigh_row(left[d].row(p));
      const double variance = std::max(dot(weighted, left[d].row(p)) / lines + std::pow(1e-3 * top, 2), least_output());
      el += dot(weighted, expected_[d].row(p)) / variance;
      sl += sum * dot(weights[d], left[d].row(p)) / variance;
      weigh_row(expected_[d].row(p));
      ee += dot(weighted, expected_[d].row(p)) / variance;
      es += sum * dot(weights[d], expected_[d].row(p)) / variance;
      ss += sum * sum * lines / variance;
    }
  }
  // Unit priors keep the fit defined where the weights, or the probes' sums, are all alike.
  ee += 1;
  ss += 1;
  const double determinant = ee * ss - es * es;
  if (outputs < kLeastOutputsForLevel || !(determinant > 0)) return false;
  double gain = prior.gain + (ss * el - es * sl) / determinant;
  double shift = prior.shift + (ee * sl - es * el) / determinant;
  if (std::abs(gain - 1) < kLevelSignificance * std::sqrt(ss / determinant) || gain < kLeastGain / 2) gain = 1;
  if (std::abs(shift) < kLevelSignificance * std::sqrt(ee / determinant)) shift = 0;
  const bool moved = std::pow(gain - prior.gain, 2) * ee + std::pow(shift - prior.shift, 2) * ss > kLevelSignificance;
  if (moved) {
    prior.gain = static_cast<float>(gain);
    prior.shift = static_cast<float>(shift);
  }
  return moved;
}

Both<Matrix> ReadLog::refit_level(Prior& prior, LineWeights& weights, const Noise& noise) {
  constexpr int kMostRounds = 3;
  const LineWeights trusted = weights;
  Both<Matrix> left;
  for (int round = 0; round <= kMostRounds; ++round) {
    left = subtract(prior, noise);
    weights = trusted;
    drop_loud_lines(left, weights);
    if (round == kMostRounds || !fit_level(prior, left, weights)) break;
  }
  return left;
}

Both<Matrix> ReadLog::refit(Prior& prior, LineWeights& weights, const Noise& noise) {
  const LineWeights trusted = weights;
  Both<Matrix> left = refit_level(prior, weights, noise);
  if (fit_shorts(probes_, left, reference_, shorts_)) {
    for (const Candidate& cell : shorts_) {
      std::erase_if(dead_lines_, [&](Line line) { return line.holds(cell.cell); });
      std::erase_if(prior.sure, [&](const Candidate& sure) { return sure.cell == cell.cell; });
    }
    weights = trusted;
    left = refit_level(prior, weights, noise);
  }
  usable_probes_ = probes_;
  find_dead_lines(probes_, residuals_, weights, prior, dead_lines_);
  find_silent_lines(probes_, outputs_, unit_, residuals_, weights, dead_lines_);
  if (dead_lines_.empty()) return left;

  std::erase_if(prior.sure, [&](const Candidate& sure) {
    return std::ranges::any_of(dead_lines_, [&](Line line) { return line.holds(sure.cell); });
  });
  Evidence rest{reference_.shape(), probes_, residuals_};
  for (const Line line : dead_lines_) remove_line(rest, line);
  usable_probes_ = rest.probes;
  residuals_ = rest.residuals;
  for (const Candidate& sure : prior.sure) rest.subtract(sure.cell, sure.deviation * reference_.top());
  weights = trusted;
  drop_loud_lines(rest.residuals, weights);
  for (const Line line : dead_lines_) weights[line.sensed][line.index] = 0;
  return std::move(rest.residuals);
}

}  // namespace fewread::decoders
