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
  struct Use {
    std::optional<float> top;  ///< that fills a device's range, if it is not the largest of these weights
    bool shared = false;       ///< by so many instances that an effective matrix pays at once
  };

  explicit Blueprint(const Matrix& weights, Chip of_chip = {}) : Blueprint(weights, std::move(of_chip), Use{}) {}
  Blueprint(const Matrix& given, Chip of_chip, Use use);

  const Chip& chip() const { return chip_; }
  /// As the array holds them: rounded to their slices, and over their output_scales().
  const PackedMatrix& weights() const { return crossbar_->weights(); }
  /// Each output's largest weight over the tile's; empty where the tile has one scale.
  const std::vector<float>& output_scales() const { return output_scales_; }
  /// Each is a tile of its own, with the same top(). Empty for whole weights. Otherwise these hold the devices and the
  /// wires, and this Blueprint only adds them up.
  const std::vector<std::shared_ptr<const Blueprint>>& slices() const { return slices_; }
  const Crossbar& crossbar() const { return *crossbar_; }
  const CellLayout& layout() const { return chip_.layout; }
  Rails rails() const { return layout().rails(top_); }
  const TileRanges& converters(Direction direction) const { return converters_[direction]; }
  /// What a Reader tells of them. A sum of several conversions has no limit at which it is known to be clipped.
  OutputRange range(Direction direction, int separate_slices = 0) const;
  /// The probes as the devices feel them, after the DAC and the curve of their currents.
  Matrix driven(Direction direction, const Matrix& probes) const {
    return chip_.inputs.curved(converters_[direction].applied(probes));
  }
  /// Other weights of this tile, behind its wires. Only wires that are solved need `planes`, the devices' values.
  Crossbar wired(const Matrix& weights, std::vector<Matrix> planes = {}, bool shared = false) const;

  bool ideal() const { return targets_.empty(); }
  // The rest of this group is for cells that are not ideal.
  const DeviceLaw& law() const { return *chip_.devices.law; }
  /// What the devices of one plane are programmed to, in uS.
  const Matrix& targets(int plane) const { return targets_[plane]; }
  /// A device's value in the units of the weights is lowest_value() + (g - g_min) weight_per_conductance().
  float lowest_value() const { return layout().range(top_).low; }
  float weight_per_conductance() const { return (top_ - lowest_value()) / (law().g_max - law().g_min); }
  float conductance(float value) const {
    return law().g_min + (value - lowest_value()) * (top_ > 0 ? 1 / weight_per_conductance() : 0);
  }

  Shape shape() const override { return weights().shape(); }
  float top() const override { return top_; }
  Matrix expected(Direction direction, const Matrix& probes) const override;
  const CellModel& cells() const override;

 private:
  void cut_into_slices(const Matrix& weights, bool shared);

  float top_;
  Chip chip_;
  std::vector<float> output_scales_;
  std::vector<std::shared_ptr<const Blueprint>> slices_;
  std::unique_ptr<const Reference> sum_of_slices_;
  std::unique_ptr<const Crossbar> crossbar_;
  Both<TileRanges> converters_;
  std::vector<Matrix> targets_;
  // Made on first use: it doubles the memory of a tile, and the published methods do without it.
  mutable std::once_flag modelled_;
  mutable CellModel cells_;
};

}  // namespace fewread::chip
