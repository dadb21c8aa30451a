#include "decoders/learning/learned_reference.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"
#include "decoders/evidence.hpp"
#include "decoders/noise.hpp"

namespace fewread::decoders {
namespace {

/// Past this, a channel or a cell is dead, and dividing by what is left of it would only blow up its noise.
constexpr float kLeastShare = 0.1F;

/// One correction for each sensed line. A clipped output is only a bound, which the correction would hide, so it first
/// moves out to its expected value if that lies beyond it.
void correct_outputs(Direction d, Matrix& outputs, const Matrix& expected, OutputRange range, float unit, float top,
                     const LearnedChip& chip) {
  for (int p = 0; p < outputs.rows(); ++p) {
    for (int line = 0; line < outputs.cols(); ++line) {
      float& output = outputs(p, line);
      const float outward = range.clipped(output) ? output : 0;
      if (!chip.offsets[d].empty()) output -= chip.offsets[d][line] * top / unit;
      if (!chip.gains[d].empty()) output /= std::max(kLeastShare, 1 + chip.gains[d][line]);
      if ((expected(p, line) / unit - output) * outward > 0) output = expected(p, line) / unit;
    }
  }
}

}  // namespace

Matrix weights_of(const CellModel& cells) {
  Matrix weights(cells.planes.front().forward.shape(), cells.bias);
  for (int plane = 0; plane < std::ssize(cells.planes); ++plane) {
    Matrix seen = cells.planes[plane].forward;
    if (!cells.reach.empty())
      std::ranges::transform(seen.values(), cells.reach[plane].forward.values(), seen.values().begin(),
                             std::multiplies<>());
    add_scaled(weights.values(), cells.count(plane), seen.values());
  }
  return weights;
}

LearnedReference::LearnedReference(const Reference& inner, const LearnedChip& chip) : inner_(inner) {
  if (!chip.has_field()) return;
  cells_ = inner.cells();
  const Matrix gain = field_of(chip.gain_terms, shape());
  Matrix shift = field_of(chip.shift_terms, shape());
  shift *= top();
  Matrix change = weights_of(cells_);
  std::ranges::transform(change.values(), gain.values(), change.values().begin(), std::multiplies<>());
  change += shift;
  change_.emplace(change);

  const auto scale = [&](Matrix& values, float least) {
    std::ranges::transform(values.values(), gain.values(), values.values().begin(),
                           [least](float value, float by) { return value * std::max(least, 1 + by); });
  };
  if (chip.rails_follow && cells_.reach.empty())
    cells_.reach.assign(cells_.planes.size(), {.forward = Matrix(shape(), 1)});
  for (Both<Matrix>& part : chip.rails_follow ? cells_.reach : cells_.planes) {
    scale(part.forward, chip.rails_follow ? kLeastShare : 0);
    // A shift that the two devices of a pair share would cancel, so it can be put down to a lone device only.
    if (!chip.rails_follow && cells_.planes.size() == 1)
      add_scaled(part.forward.values(), 1 / cells_.count(0), shift.values());
    part.transposed = part.forward.transposed();
  }
}

Matrix LearnedReference::expected(Direction direction, const Matrix& probes) const {
  Matrix outputs = inner_.expected(direction, probes);
  if (change_) outputs += change_->multiply(direction, probes);
  return outputs;
}

Readings calibrated(const Readings& readings, const Reference& reference, const LearnedChip& chip) {
  Readings result = readings;
  for (const Direction d : kDirections) {
    // A probe of zeros has nothing more to give than the offsets.
    std::set<int> spent = chip.lost[d];
    for (int p = 0; p < readings.probes[d].rows(); ++p) {
      if (max_abs(readings.probes[d].row(p)) == 0) spent.insert(p);
    }
    result.probes[d] = readings.probes[d].without_rows(spent);
    result.outputs[d] = readings.outputs[d].without_rows(spent);
    if (chip.pinned_share[d] > 0) result.range[d] = chip.pin[d];
  }
  if (chip.curvature == 0 && !chip.has_channels(Direction::Forward) && !chip.has_channels(Direction::Transposed))
    return result;

  const Both<Matrix> plain = expected_of(result.probes, reference);
  const float unit = unit_of_outputs(result.outputs, plain);
  const LearnedReference learned(reference, chip);
  for (const Direction d : kDirections) {
    if (result.probes[d].rows() == 0) continue;
    const Matrix applied = bent(result.probes[d], chip.curvature);
    if (chip.curvature != 0 && result.range[d].input_step > 0) {
      // The reference rounds the probes that it is given, but the curve comes after the chip's rounding.
      Matrix bend = applied;
      bend -= result.probes[d];
      Matrix rounding = reference.expected(d, applied);
      rounding -= plain[d];
      rounding -= PackedMatrix(weights_of(reference.cells())).multiply(d, bend);
      add_scaled(result.outputs[d].values(), 1 / unit, rounding.values());
    }
    result.probes[d] = applied;
    correct_outputs(d, result.outputs[d], learned.expected(d, applied), result.range[d], unit, reference.top(), chip);
    result.range[d].limit = INFINITY;
  }
  return result;
}

}  // namespace fewread::decoders
