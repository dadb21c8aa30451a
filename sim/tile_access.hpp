#pragma once

#include <optional>

#include "sim/last_check.hpp"

namespace fewread::sim {

/// All that a method gets of a simulated tile at one check: a Reader and a Reference.
class TileAccess {
 public:
  /// With an `earlier` tile, the reference is the stored reads of that one, and otherwise `model`. Every argument must
  /// outlive this, as must `asked`, which LastCheck fills.
  TileAccess(const Tile& tile, const std::optional<Tile>& earlier, const chip::Blueprint& believed,
             const Reference& model, Stream stream, StoredReadCount* asked = nullptr, int separate_slices = 0)
      : model_(model), reader_(tile, believed, stream.child("noise"), separate_slices) {
    if (earlier) last_check_.emplace(*earlier, model, reader_, stream.child("earlier noise"), asked);
  }
  TileAccess(const TileAccess&) = delete;
  TileAccess& operator=(const TileAccess&) = delete;

  SimulatedReader& reader() { return reader_; }
  const Reference& reference() const { return last_check_ ? *last_check_ : model_; }

 private:
  const Reference& model_;
  SimulatedReader reader_;
  std::optional<LastCheck> last_check_;
};

}  // namespace fewread::sim
