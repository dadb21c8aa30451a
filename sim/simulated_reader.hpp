#pragma once

#include <span>

#include "core/random.hpp"
#include "core/reader.hpp"
#include "sim/tile.hpp"

namespace fewread::sim {

/// Reads a tile. The noise of a read depends on the stream and the read's number alone.
class SimulatedReader final : public Reader {
 public:
  /// A decoder is told the converters and the directions of `believed`. That and the tile must outlive this.
  SimulatedReader(const Tile& tile, const chip::Blueprint& believed, Stream stream)
      : Reader(believed.shape(), believed.chip().forward_only), tile_(tile), believed_(believed), stream_(stream) {}

  OutputRange range(Direction direction) const override { return believed_.converters(direction).known(); }
  /// The repeats of the latest read in this direction.
  int repeats(Direction direction) const { return repeats_[direction]; }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override;

  const Tile& tile_;
  const chip::Blueprint& believed_;
  Stream stream_;
  Both<int> repeats_{1, 1};
};

/// Turns the exact products of one probe, as the DAC applied it, into the mean of `repeats` reads of this tile. Repeat
/// r draws its noise from stream.child(first + r).
void disturb(std::span<float> outputs, std::span<const float> probe, const Tile& tile, Direction direction, int repeats,
             Stream stream, std::int64_t first);

}  // namespace fewread::sim
