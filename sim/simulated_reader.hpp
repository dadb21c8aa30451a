#pragma once

#include "core/random.hpp"
#include "core/reader.hpp"
#include "sim/tile.hpp"

namespace fewread::sim {

/// Reads a tile. The noise of a read depends on the stream and the read's number alone.
class SimulatedReader final : public Reader {
 public:
  /// A decoder is told the converters and the directions of `believed`. That and the tile must outlive this.
  /// `separate_slices` is as in ReadOrder.
  SimulatedReader(const Tile& tile, const chip::Blueprint& believed, Stream stream, int separate_slices = 0)
      : Reader({believed.shape().rows * std::max(separate_slices, 1), believed.shape().cols},
               believed.chip().forward_only),
        tile_(tile),
        believed_(believed),
        stream_(stream),
        separate_slices_(separate_slices) {}

  OutputRange range(Direction direction) const override { return believed_.range(direction, separate_slices_); }
  int separate_slices() const { return separate_slices_; }
  /// The operations that the reads so far took of the array.
  Both<double> phases() const { return phases_; }
  /// The repeats of the latest read in this direction.
  int repeats(Direction direction) const { return repeats_[direction]; }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override;

  const Tile& tile_;
  const chip::Blueprint& believed_;
  Stream stream_;
  int separate_slices_;
  Both<int> repeats_{1, 1};
  Both<double> phases_;
  std::int64_t probes_read_ = 0;  ///< since the tile was last written
  std::int64_t writes_seen_ = 0;
};

}  // namespace fewread::sim
