#include "chip/encoding.hpp"

#include <algorithm>

namespace fewread::chip {

float CellLayout::target(int plane, float weight) const {
  if (encoding == Encoding::Offset) return weight;
  return std::max(0.0F, plane == 0 ? weight : -weight);
}

float CellLayout::scale(int plane, int index) const {
  const float part = binary ? static_cast<float>(1 << (devices - 1 - index)) / static_cast<float>((1 << devices) - 1)
                            : 1 / static_cast<float>(devices);
  return plane == 0 ? part : -part;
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
  Matrix values = cells.planes[0].forward;
  if (cells.planes.size() > 1) values -= cells.planes[1].forward;
  return values;
}

}  // namespace fewread::chip
