#include "chip/encoding.hpp"

#include <algorithm>
#include <cmath>

#include "core/vector_math.hpp"

namespace fewread::chip {

float CellLayout::target(int plane, float weight) const {
  if (encoding == Encoding::Offset) return weight;
  // max(0, +-weight), without a branch on the weight's sign.
  return (std::abs(weight) + (plane == 0 ? weight : -weight)) / 2;
}

float CellLayout::scale(int plane, int index) const {
  const float part = binary ? static_cast<float>(1 << (devices - 1 - index)) / static_cast<float>((1 << devices) - 1)
                            : 1 / static_cast<float>(devices);
  return plane == 0 ? part : -part;
}

double CellLayout::share_of_variance() const {
  double share = 0;
  for (int index = 0; index < devices; ++index) share += std::pow(scale(0, index), 2);
  return share;
}

float CellLayout::slice_scale(int slice) const {
  if (!sliced()) return 1;
  const double codes = std::ldexp(1.0, slices * cell_bits);
  const double of_slice = std::ldexp(std::ldexp(1.0, cell_bits) - 1, (slices - 1 - slice) * cell_bits);
  return static_cast<float>(of_slice / (encoding == Encoding::Pair ? codes - 1 : codes - 2));
}

float CellLayout::slice_bias() const {
  return sliced() && encoding == Encoding::Offset ? -1 / (std::ldexp(1.0F, slices * cell_bits) - 2) : 0;
}

std::vector<Matrix> CellLayout::cut(const Matrix& weights, float top) const {
  const bool pair = encoding == Encoding::Pair;
  const double codes = std::ldexp(1.0, slices * cell_bits);
  const int highest = (1 << cell_bits) - 1;
  const Rails ends = range(top);
  std::vector<Matrix> digits(slices, weights);
  for (size_t c = 0; c < weights.values().size(); ++c) {
    const double share = top > 0 ? double{weights.values()[c]} / top : 0;
    long code = std::lrint(pair ? std::abs(share) * (codes - 1) : share * (codes / 2 - 1) + codes / 2);
    for (int slice = slices - 1; slice >= 0; --slice, code >>= cell_bits) {
      const float value =
          std::lerp(ends.low, ends.high, static_cast<float>(code & highest) / static_cast<float>(highest));
      digits[slice].values()[c] = pair && share < 0 ? -value : value;
    }
  }
  return digits;
}

StuckMode CellLayout::mode(StuckDevice device, Rails rails) const {
  return {.plane = device.plane,
          .scale = scale(device.plane, device.index),
          .rail = device.high ? rails.high : rails.low,
          .share = 0.5F / static_cast<float>(planes() * (binary ? devices : 1))};
}

CellModel CellLayout::model(const std::vector<Matrix>& planes, Rails rails) const {
  CellModel cells;
  for (int plane = 0; plane < std::ssize(planes); ++plane) {
    cells.planes.push_back({planes[plane], planes[plane].transposed()});
    for (int index = 0; index < (binary ? devices : 1); ++index) {
      for (const bool high : {false, true}) cells.modes.push_back(mode({plane, high, index}, rails));
    }
  }
  return cells;
}

std::vector<Matrix> CellLayout::targets(const Matrix& weights) const {
  std::vector<Matrix> result(planes(), weights);
  for (int plane = 0; plane < planes(); ++plane) {
    for (float& value : result[plane].values()) value = target(plane, value);
  }
  return result;
}

Matrix cell_values(const CellModel& cells) {
  Matrix values(cells.planes[0].forward.shape(), cells.bias);
  for (int plane = 0; plane < std::ssize(cells.planes); ++plane)
    add_scaled(values.values(), cells.count(plane), cells.planes[plane].forward.values());
  return values;
}

}  // namespace fewread::chip
