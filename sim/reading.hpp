// A read from end to end: the DAC, the phases, the array, the noise, the ADCs, and the digital sum.
#pragma once

#include <span>

#include "sim/tile.hpp"

namespace fewread::sim {

/// Where the noise of one probe comes from: its repeat r draws from stream.child(first + r).
struct NoiseAddress {
  Stream stream;
  std::int64_t first = 0;
};

struct ReadOrder {
  Direction direction = Direction::Forward;
  int repeats = 1;
  std::span<const NoiseAddress> noise;  ///< for each probe
  int separate_slices = 0;              ///< the first this many are read as a StackedSlices; 0 for the sum of all
  std::int64_t earlier = 0;             ///< the probes that the caller has read before, as in WiredArrays::multiply
};

/// The mean outputs of each probe's repeats.
Matrix read_tile(const Tile& tile, const Matrix& probes, ReadOrder order);

}  // namespace fewread::sim
