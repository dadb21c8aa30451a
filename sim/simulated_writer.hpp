#pragma once

#include "core/writer.hpp"
#include "sim/tile.hpp"

namespace fewread::sim {

/// Programs a tile, which must outlive this. A device's first write takes the draws that a tile made from `stream`
/// would give it. So with the tile's own stream, chips that are written in different ways meet the same errors.
class SimulatedWriter final : public Writer {
 public:
  SimulatedWriter(Tile& tile, Stream stream) : tile_(tile), stream_(stream) {}

 private:
  void program(std::span<const Cell> cells, const Matrix& values) override {
    const Shape shape = tile_.blueprint().shape();
    written_.resize(shape.cells());
    if (std::ranges::any_of(cells, [&](Cell cell) { return written_[shape.place(cell)]; })) {
      stream_ = stream_.child("again");
      written_.assign(shape.cells(), false);
    }
    for (const Cell cell : cells) written_[shape.place(cell)] = true;
    tile_.write(cells, values, stream_);
  }

  Tile& tile_;
  Stream stream_;
  std::vector<bool> written_;  ///< with the draws of this stream
};

}  // namespace fewread::sim
