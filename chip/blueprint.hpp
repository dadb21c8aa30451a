#pragma once

#include <mutex>
#include <vector>

#include "chip/chip.hpp"
#include "core/reference.hpp"

namespace fewread::chip {

/// The weights that a tile is meant to hold, on a chip. All the instances of one tile share it. On the chip as
/// believed, it is their plainest Reference.
class Blueprint final : public Reference {
 public:
  explicit Blueprint(const Matrix& weights, Chip of_chip = {});

  const Chip& chip() const { return chip_; }
  const PackedMatrix& weights() const { return crossbar_.weights(); }
  const Crossbar& crossbar() const { return crossbar_; }
  const CellLayout& layout() const { return chip_.layout; }
  Rails rails() const { return layout().rails(top_); }
  const TileRanges& converters(Direction direction) const { return converters_[direction]; }
  /// Other weights of this tile, behind its wires.
  Crossbar wired(const Matrix& weights) const { return {weights, top_, chip_.wires}; }

  bool ideal() const { return targets_.empty(); }
  // The rest of this group is for cells that are not ideal.
  const DeviceLaw& law() const { return *chip_.devices.law; }
  /// What the devices of one plane are programmed to, in uS.
  const Matrix& targets(int plane) const { return targets_[plane]; }
  /// A device's value in the units of the weights is lowest_value() + (g - g_min) weight_per_conductance().
  float lowest_value() const { return layout().range(top_).low; }
  float weight_per_conductance() const { return (top_ - lowest_value()) / (law().g_max - law().g_min); }

  Shape shape() const override { return weights().shape(); }
  float top() const override { return top_; }
  Matrix expected(Direction direction, const Matrix& probes) const override {
    return crossbar_.multiply(direction, converters_[direction].applied(probes));
  }
  const CellModel& cells() const override;

 private:
  float top_;
  Chip chip_;
  Crossbar crossbar_;
  Both<TileRanges> converters_;
  std::vector<Matrix> targets_;
  // Made on first use: it doubles the memory of a tile, and the published methods do without it.
  mutable std::once_flag modelled_;
  mutable CellModel cells_;
};

}  // namespace fewread::chip
