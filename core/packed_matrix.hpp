#pragma once

#include <vector>

#include "core/matrix.hpp"

namespace fewread {

/// Weights laid out for products with a few probes at a time, in either direction.
class PackedMatrix {
 public:
  /// Outputs that are stored side by side for each input.
  static constexpr int kPanel = 16;

  explicit PackedMatrix(const Matrix& weights);

  Shape shape() const { return shape_; }
  float operator[](Cell cell) const {
    return panels_.forward[slot(Direction::Forward, cell.row, cell.col)].values[cell.row % kPanel];
  }
  void set(Cell cell, float weight) {
    for (const Direction d : kDirections)
      panels_[d][slot(d, cell.output(d), cell.input(d))].values[cell.output(d) % kPanel] = weight;
  }
  Matrix unpacked() const;

  /// One probe a row in, one product a row out. A probe's product does not depend on the rest of its batch.
  Matrix multiply(Direction direction, const Matrix& probes) const;

 private:
  /// One input's weights on a panel. They fill a cache line, so that no load spans two.
  struct alignas(64) Slot {
    float values[kPanel];
  };

  size_t slot(Direction direction, int output, int input) const {
    return static_cast<size_t>(output / kPanel) * shape_.inputs(direction) + input;
  }

  Shape shape_;
  Both<std::vector<Slot>> panels_;
};

}  // namespace fewread
