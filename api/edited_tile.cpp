#include "api/edited_tile.hpp"

#include <algorithm>

#include "api/verb.hpp"

namespace fewread::api {

EditedTile::EditedTile(const TextMap& flags, const std::vector<CellEdit>& edits, int generation)
    : lone_(read_lone(invocation_of({.options = lone_options()}, {}, flags).settings, {.sums_slices = true})),
      access_(lone_.instance.access(
          tile_, generation > 0 ? lone_.instance.stream().child(generation) : lone_.instance.stream())) {
  if (generation > 0) tile_.set_moment({.age = lone_.setup.built.age, .check = 1 + generation});
  const Shape shape = lone_.bank.shape();
  for (const auto& [row, col, action] : edits) {
    if (row < 0 || row >= shape.rows || col < 0 || col >= shape.cols)
      refuse("({}, {}) is not a cell of a {} x {} tile. Indices start at 0.", row, col, shape.rows, shape.cols);
    if (action == "remap") {
      tile_.remap(Cell{row, col});
    } else {
      tile_.stick({{.cell = {row, col}, .device = {.high = action == "high"}}});
    }
  }
}

std::vector<sim::Fault> EditedTile::faults() const {
  std::vector<sim::Fault> all = tile_.faults();
  std::ranges::sort(all, {}, &sim::Fault::cell);
  return all;
}

}  // namespace fewread::api
