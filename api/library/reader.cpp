#include "api/library/reader.hpp"
#include "api/own_tile_options.hpp"

#include <algorithm>
#include <cmath>

namespace fewread {

std::shared_ptr<const Reference> v1::make_reference(const Matrix& weights, const Flags& flags) {
  const Options options =
      options_without(api::own_tile_options(), {"reference", "known", "previous", "gain", "tile", "visible",
                                                "stuck-high-share", "forward-only", "check-interval", "scaling"});
  const Settings settings = api::invocation_of({.options = options}, {}, flags).settings;
  if (settings.text("baseline") == "last-check") settings.reject("baseline", "give programmed or drift-model.");
  if (std::min(weights.rows(), weights.cols()) < 2 || std::max(weights.rows(), weights.cols()) > kMaxLines) {
    refuse("the weights are {} x {}. Give one tile, with 2 to {} rows and columns.", weights.rows(), weights.cols(),
           kMaxLines);
  }
  if (!std::ranges::all_of(weights.values(), [](float weight) { return std::isfinite(weight); }) ||
      weights.max_abs() == 0)
    refuse("the weights must be finite and not all 0. Give the values that the tile should hold.");

  studies::TileSetup setup = api::read_own_setup(settings);
  setup.shares_tiles = false;
  studies::place_rails(setup.believed.layout, api::read_rails(settings), weights);
  return setup.model({.believed = std::make_shared<chip::Blueprint>(weights, setup.believed)}, setup.believed.age);
}

}  // namespace fewread
