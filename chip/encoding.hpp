#pragma once

#include <cstdint>
#include <vector>

#include <optional>
#include "core/reference.hpp"

namespace fewread::chip {

enum class Encoding : std::uint8_t {
  Offset,  ///< one device, read against a fixed reference in the middle of its range
  Pair,    ///< |w| on the device of its sign and the other at its lowest conductance; the cell is their difference
};

/// The lowest and highest value of a device, in the units of the weights.
struct Rails {
  float low = 0;
  float high = 0;
};

/// Which device of a cell sticks, and where.
struct StuckDevice {
  int plane = 0;
  bool high = false;
  int index = 0;  ///< among the devices of that plane
  int slice = 0;  ///< 0 is the most significant
};

/// How a weight is spread over the devices of a cell.
struct CellLayout {
  Encoding encoding = Encoding::Offset;
  int devices = 1;      ///< in each plane of a cell; all are programmed to the same value
  bool binary = false;  ///< each device counts half as much as the one before; otherwise all count equally

  std::optional<double>
      low_rail;  ///< where a device sticks low, over the largest weight; none for the end of its range
  double high_rail = 1;

  int slices = 1;                ///< a weight's digits, each in an array of its own that is laid out as above
  int cell_bits = 0;             ///< of a digit; 0 for a device that holds any value
  bool separate_slices = false;  ///< the controller sees each slice's outputs, and not only their shifted sum
  bool scales_outputs = false;   ///< each output's largest weight fills the range, and a digital factor undoes that
  bool plain = false;            ///< the weights are conductances, so wires meet no offset

  bool sliced() const { return cell_bits > 0; }
  int devices_in_cell() const { return planes() * devices * slices; }
  /// How many times a slice counts in its weight. The weight is the sum of those, and slice_bias() times the largest.
  float slice_scale(int slice) const;
  float slice_bias() const;
  /// The digits of the rounded weights, each spread over the whole range of a device. A pair holds a sign and a
  /// magnitude, and offset encoding the weight plus half its range, with 0 exactly on a level.
  std::vector<Matrix> cut(const Matrix& weights, float top) const;

  int planes() const { return encoding == Encoding::Pair ? 2 : 1; }
  /// The values that a healthy device can be given.
  Rails range(float top) const { return {encoding == Encoding::Pair ? 0 : -top, top}; }
  /// The values at which a device sticks.
  Rails rails(float top) const {
    return {low_rail ? static_cast<float>(*low_rail * top) : range(top).low, static_cast<float>(high_rail * top)};
  }
  /// The value that a plane's device is programmed to.
  float target(int plane, float weight) const;
  /// How many times a device's value counts in its cell. The scales of a plane sum to 1, or to -1 in the second.
  float scale(int plane, int index) const;
  /// Of one device's, what is left in its plane: several devices average their own errors.
  double share_of_variance() const;
  /// Within its slice.
  StuckMode mode(StuckDevice device, Rails rails) const;
  /// The model of cells whose planes are expected to hold `planes`.
  CellModel model(const std::vector<Matrix>& planes, Rails rails) const;
  std::vector<Matrix> targets(const Matrix& weights) const;
};

/// The weights that the planes add up to.
Matrix cell_values(const CellModel& cells);

}  // namespace fewread::chip
