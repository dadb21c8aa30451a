#pragma once

#include <vector>

#include "sim/device_draws.hpp"

namespace fewread::sim {

/// The devices of a tile that has been written to since it was programmed. Each has a target, draws and an age of its
/// own, so they are stored.
class WrittenDevices {
 public:
  /// The very devices that `original` draws.
  explicit WrittenDevices(DeviceDraws original);

  /// Takes the age and the 1/f noise of `now`.
  void set_moment(DeviceDraws now);
  /// `values` is as for a Writer. The devices take the draws of `fresh`, whose stream has this key, and start to age
  /// at its moment.
  void write(std::span<const Cell> cells, const Matrix& values, DeviceDraws fresh, std::uint64_t key);
  double latest_write() const { return write_ages_.back(); }
  bool in_latest_write(Cell cell) const { return write_of_[shape_.place(cell)] + 1 == write_ages_.size(); }

  /// One device's value, in the units of the weights, with this check's 1/f noise or without.
  float device(int plane, int index, Cell cell, bool as_seen) const {
    return arrays_[plane * layout_.devices + index].values(as_seen)[cell];
  }
  float weight(Cell cell, bool as_seen) const;
  /// As DeviceDraws::weights.
  Matrix weights(bool as_seen, std::vector<Matrix>* planes = nullptr, Matrix* squares = nullptr) const;

 private:
  /// One device of every cell.
  struct Array {
    const Matrix& values(bool as_seen) const { return as_seen && !seen.empty() ? seen : held; }

    int plane = 0;
    int index = 0;
    Matrix targets;  ///< in uS; this and the draws are empty for ideal devices
    Matrix z_programming, z_drift;
    Matrix z_flicker;                       ///< empty without 1/f noise
    Matrix fresh_programming, fresh_drift;  ///< what the next write would draw, in the rows that are `fresh_rows_`
    Matrix held, seen;
  };

  /// Works out the cells at these places, which were all written when the tile had the age `written`.
  void settle(std::span<const size_t> places, double written, DeviceDraws& now);

  Shape shape_;
  chip::CellLayout layout_;
  std::vector<Array> arrays_;
  std::vector<double> write_ages_{0};    ///< the tile's age at each write
  std::vector<std::uint32_t> write_of_;  ///< for each cell, its latest
  std::uint64_t fresh_key_ = 0;
  std::vector<bool> fresh_rows_;
};

}  // namespace fewread::sim
