#pragma once

#include <cstdint>
#include <span>

#include "core/matrix.hpp"

namespace fewread {

/// The only way to program a tile's devices. It counts every write.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Programs every device of these cells, which must differ. `values` has a row for each plane of the tile's CellModel
  /// and a column for each cell, in the units of the weights. All the devices of a plane get its value.
  void write(std::span<const Cell> cells, const Matrix& values) {
    if (cells.empty()) return;
    program(cells, values);
    cells_written_ += std::ssize(cells);
  }
  std::int64_t cells_written() const { return cells_written_; }

 protected:
  virtual void program(std::span<const Cell> cells, const Matrix& values) = 0;

 private:
  std::int64_t cells_written_ = 0;
};

}  // namespace fewread
