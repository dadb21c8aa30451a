// The simulated tile that Python and the C++ library hand to their callers.
#pragma once

#include <tuple>

#include "api/read_chip.hpp"

namespace fewread::api {

/// A row, a column, and "high", "low" or "remap".
using CellEdit = std::tuple<int, int, std::string>;

/// One instance of the table's evaluation split, with the edits made to it since. Only its reader's count changes.
class EditedTile {
 public:
  /// `flags` are those of lone_options(), and the seed. `generation` counts the tiles that this one was derived from,
  /// so that each has noise of its own.
  explicit EditedTile(const TextMap& flags, const std::vector<CellEdit>& edits = {}, int generation = 0);

  const sim::Tile& tile() const { return tile_; }
  const studies::TileSetup& setup() const { return lone_.setup; }
  const chip::Blueprint& believed() const { return lone_.instance.believed(); }
  Reader& reader() { return access_.reader(); }
  const Reference& reference() const { return access_.reference(); }
  /// In order of their cells, like visible().
  std::vector<sim::Fault> faults() const;
  std::vector<sim::Fault> visible() const {
    return studies::visible_faults(tile_.faults(), setup().visible * tile_.blueprint().top());
  }

 private:
  studies::LoneInstance lone_;
  sim::Tile tile_ = lone_.instance.tile();
  sim::TileAccess access_;
};

}  // namespace fewread::api
