#include "api/edited_tile.hpp"
#include "python/bindings.hpp"
#include "python/readers.hpp"
namespace fewread::python {
namespace {

struct TileHandle {
  std::shared_ptr<api::EditedTile> state;
};

TileHandle make_tile(const TextMap& flags, const std::vector<api::CellEdit>& edits, int generation,
                     const nb::list& own) {
  const api::Offering offering(caller_with(own).parts);
  const nb::gil_scoped_release others_may_run;
  return {std::make_shared<api::EditedTile>(flags, edits, generation)};
}

nb::dict faults_of(const TileHandle& handle) {
  const std::vector<sim::Fault> visible = handle.state->visible();
  Table table(
      {{"row", ColumnType::Integer}, {"col", ColumnType::Integer}, {"deviation"}, {"visible", ColumnType::Boolean}});
  for (const sim::Fault& fault : handle.state->faults()) {
    table.add_row({fault.cell.row, fault.cell.col, fault.deviation,
                   std::ranges::binary_search(visible, fault.cell, {}, &sim::Fault::cell)});
  }
  return columns_of(table);
}

}  // namespace

void bind_tiles(nb::module_& module) {
  nb::class_<TileHandle>(module, "Tile")
      .def("describe", [](const TileHandle& tile) { return text_of(tile.state->setup().describe()); })
      .def("faults", faults_of)
      .def("targets", [](const TileHandle& tile) { return array_of(tile.state->believed().weights().unpacked()); })
      .def("scales", [](const TileHandle& tile) { return tile.state->believed().output_scales(); })
      .def("weights", [](const TileHandle& tile) { return array_of(tile.state->tile().weights()); })
      .def("reader",
           [](const TileHandle& tile) {
             ReaderHandle reader(std::shared_ptr<Reader>(tile.state, &tile.state->reader()));
             reader.noisy_outputs = tile.state->setup().believed.noisy_outputs();
             return reader;
           })
      .def("reference", [](const TileHandle& tile) {
        return ReferenceHandle(std::shared_ptr<const Reference>(tile.state, &tile.state->reference()));
      });
  module.def("make_tile", make_tile);
}

}  // namespace fewread::python
