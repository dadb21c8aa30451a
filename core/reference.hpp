#pragma once

#include <vector>

#include "core/reader.hpp"

namespace fewread {

/// One way for a cell to stick: a device of plane `plane` stays at `rail`, and counts `scale` times in the cell.
struct StuckMode {
  int plane = 0;
  float scale = 1;
  float rail = 0;
  float share = 0;  ///< of all faults, as far as a controller can tell
};

/// What healthy cells should hold and how they may stick, in the units of the weights.
struct CellModel {
  /// Expected device values: one plane in offset encoding, two in pair encoding, and as many again for each further
  /// slice. planes[p][direction] has a row for each line sensed in that direction.
  std::vector<Both<Matrix>> planes;
  std::vector<StuckMode> modes;
  /// For each plane, the share of a device's change that the wires let through; empty for all of it.
  std::vector<Both<Matrix>> reach;
  /// How many times each plane counts in its cell, to which `bias` is then added; empty for 1 and -1.
  std::vector<float> counts;
  float bias = 0;

  float count(int plane) const { return !counts.empty() ? counts[plane] : plane == 0 ? 1 : -1; }
  float reach_at(int plane, Cell cell) const { return reach.empty() ? 1 : reach[plane].forward[cell]; }
  /// As the reads see it.
  float deviation(const StuckMode& mode, Cell cell) const {
    return mode.scale * (mode.rail - planes[mode.plane].forward[cell]) * reach_at(mode.plane, cell);
  }
};

/// What a controller could know of a tile without reading it now. It never holds the faults or the true conductances.
class Reference {
 public:
  virtual ~Reference() = default;

  virtual Shape shape() const = 0;
  /// The largest |weight| at programming, the unit of noise and visibility.
  virtual float top() const = 0;
  /// The outputs that the tile would give without new faults or noise, a row for each probe.
  virtual Matrix expected(Direction direction, const Matrix& probes) const = 0;
  virtual const CellModel& cells() const = 0;
  /// The root mean square of a healthy cell's fixed departure from its expected value.
  virtual float spread() const { return 0; }
  /// The expected outputs are earlier reads, so they carry read noise of their own, and exist only for their probes.
  virtual bool measured() const { return false; }
};

}  // namespace fewread
