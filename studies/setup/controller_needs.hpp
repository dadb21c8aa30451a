#pragma once

#include "studies/setup/tile_setup.hpp"

namespace fewread::studies {

/// What a controller needs for one tile and one check by a method that holds the weights. These are floors, which any
/// form of the method must reach. An operation is a multiplication with an addition.
struct ControllerNeeds {
  /// The first `reads` are the method's probes; `reads_in_full` go to a full readout.
  ControllerNeeds(const TileSetup& setup, Shape tile, double reads, double reads_in_full) {
    const Shape shape = setup.slice_view().shape(tile);
    const auto cells = static_cast<double>(shape.cells());
    // A byte for each cell's target, and another for its measured value. Each read is kept in 16 bits with its probe,
    // but a full readout is judged line by line.
    bytes = cells * (setup.baseline == Baseline::Commissioned ? 2 : 1) +
            2 * (reads + (reads_in_full > 0 ? 1 : 0)) * (shape.rows + shape.cols);
    // Each probe is multiplied by the weights, and its residual is correlated with every cell. Each output of a full
    // readout is added up, and each cell is then held against its rails.
    operations = 2 * reads * cells + reads_in_full * shape.rows + cells;
  }

  double bytes = 0;
  double operations = 0;
};

}  // namespace fewread::studies
