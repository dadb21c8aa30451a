// How the devices of one cell add up to a weight, and which values give a weight when one of them is stuck.
#pragma once

#include <array>

#include "chip/encoding.hpp"

namespace fewread::repair {

/// x becomes gain x + shift.
struct Affine {
  float operator()(float x) const { return gain * x + shift; }
  float undo(float y) const { return (y - shift) / gain; }

  float gain = 1;
  float shift = 0;
};

/// The value of each plane of a cell, as in CellModel: at most 24 slices of pairs.
using PlaneValues = std::array<float, 48>;

/// A device that is not stuck.
inline constexpr StuckMode kHealthy{.scale = 0};

class CellCode {
 public:
  CellCode(const chip::CellLayout& layout, float top);

  int planes() const { return static_cast<int>(counts_.size()); }
  /// How many times a plane counts in its cell.
  float count(int plane) const { return counts_[plane]; }
  /// Of a healthy device.
  chip::Rails range() const { return range_; }
  /// The ways to stick.
  const std::vector<StuckMode>& modes() const { return modes_; }

  /// The weight of a cell whose healthy devices have drifted from these values.
  float weight(const PlaneValues& values, const StuckMode& stuck, Affine drift = {}) const;
  /// What that drift does to the weight of a healthy cell.
  Affine of_weights(Affine drift) const;
  /// The values with which a healthy cell holds a weight.
  void encode(float weight, PlaneValues& values) const;
  /// Those that come nearest to it beside a stuck device, after the drift. Of equal ones, the least conductive.
  void solve(float weight, const StuckMode& stuck, Affine drift, PlaneValues& values) const;
  /// The least and the greatest weight that can be had so.
  chip::Rails reach(const StuckMode& stuck, Affine drift) const;

 private:
  /// Without the stuck device.
  float count(int plane, const StuckMode& stuck) const {
    return counts_[plane] - (plane == stuck.plane ? stuck.scale : 0);
  }
  /// The ends of the sum of count x value over the planes from `first` on.
  chip::Rails span_from(int first, const StuckMode& stuck) const;

  chip::CellLayout layout_;
  float top_;
  chip::Rails range_;
  std::vector<float> counts_;
  std::vector<StuckMode> modes_;
  float bias_;
};

}  // namespace fewread::repair
