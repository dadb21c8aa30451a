#include "repair/cell_code.hpp"

#include <algorithm>
#include <cmath>

namespace fewread::repair {

CellCode::CellCode(const chip::CellLayout& layout, float top)
    : layout_(layout), top_(top), range_(layout.range(top)), bias_(layout.slice_bias() * top) {
  const CellModel of_slice = layout.model(std::vector<Matrix>(layout.planes()), layout.rails(top));
  for (int slice = 0; slice < layout.slices; ++slice) {
    const float scale = layout.slice_scale(slice);
    for (const StuckMode& mode : of_slice.modes)
      modes_.push_back({planes() + mode.plane, scale * mode.scale, mode.rail});
    for (int plane = 0; plane < layout.planes(); ++plane) counts_.push_back(scale * of_slice.count(plane));
  }
}

float CellCode::weight(const PlaneValues& values, const StuckMode& stuck, Affine drift) const {
  float sum = bias_ + stuck.scale * stuck.rail;
  for (int plane = 0; plane < planes(); ++plane) sum += count(plane, stuck) * drift(values[plane]);
  return sum;
}

Affine CellCode::of_weights(Affine drift) const {
  return {drift.gain, weight({}, kHealthy, drift) - drift.gain * bias_};
}

void CellCode::encode(float weight, PlaneValues& values) const {
  weight = std::clamp(weight, -top_, top_);
  if (!layout_.sliced()) {
    for (int plane = 0; plane < planes(); ++plane) values[plane] = layout_.target(plane, weight);
    return;
  }
  int plane = 0;
  for (const Matrix& digit : layout_.cut(Matrix(1, 1, weight), top_)) {
    for (int side = 0; side < layout_.planes(); ++side) values[plane++] = layout_.target(side, digit(0, 0));
  }
}

chip::Rails CellCode::span_from(int first, const StuckMode& stuck) const {
  chip::Rails span;
  for (int plane = first; plane < planes(); ++plane) {
    const float factor = count(plane, stuck);
    span.low += factor * (factor > 0 ? range_.low : range_.high);
    span.high += factor * (factor > 0 ? range_.high : range_.low);
  }
  return span;
}

chip::Rails CellCode::reach(const StuckMode& stuck, Affine drift) const {
  const Affine of_sum{drift.gain, weight({}, stuck, drift)};
  const chip::Rails span = span_from(0, stuck);
  return {of_sum(span.low), of_sum(span.high)};
}

/// From the greatest slice down, each takes the level that leaves the rest nearest to the middle of what they can hold.
void CellCode::solve(float weight, const StuckMode& stuck, Affine drift, PlaneValues& values) const {
  float left = (weight - this->weight({}, stuck, drift)) / drift.gain;
  const float step = (range_.high - range_.low) / static_cast<float>((1 << layout_.cell_bits) - 1);
  for (int first = 0; first < planes(); first += layout_.planes()) {
    const chip::Rails rest = span_from(first + layout_.planes(), stuck);
    const float own = left - (rest.low + rest.high) / 2;
    for (int plane = first; plane < first + layout_.planes(); ++plane) {
      const float factor = count(plane, stuck);
      // In a pair, the side with the wrong sign is clamped to 0.
      float value = std::abs(factor) > 1e-6F * std::abs(counts_[plane]) ? own / factor : range_.low;
      value = std::clamp(value, range_.low, range_.high);
      if (layout_.sliced()) value = range_.low + step * std::round((value - range_.low) / step);
      values[plane] = value;
      left -= factor * value;
    }
  }
}

}  // namespace fewread::repair
