#include "api/reader.hpp"

#include <algorithm>
#include <cmath>

#include "studies/chip/chip.hpp"
#include "studies/setup/option_lists.hpp"

namespace fewread {
namespace {

TileSetup setup_of_reference(const Settings& asked) {
  Settings settings = settings_for(TileSetup::options(), asked);
  if (asked.text("baseline") == "last-check") asked.reject("baseline", "give programmed or drift-model.");
  if (asked.text("baseline") == "drift-model" || (!asked.has("baseline") && asked.number("age") > 0)) {
    settings.set("cell", "pcm");
  } else {
    refuse_idle(asked, {"age", "device"}, "without --baseline drift-model");
  }
  return TileSetup(settings);
}

}  // namespace

std::shared_ptr<const Reference> v1::make_reference(const Matrix& weights, const Flags& flags) {
  const Settings settings = detail::settings_of(
      flags, options_named(
                 UserChip::options() + TileSetup::options(),
                 {"rails", "encoding", "devices-per-cell", "device-weights", "ir-drop", "baseline", "age", "device"}));
  if (std::min(weights.rows(), weights.cols()) < 2 || std::max(weights.rows(), weights.cols()) > kMaxLines) {
    refuse("the weights are {} x {}. Give one tile, with 2 to {} rows and columns.", weights.rows(), weights.cols(),
           kMaxLines);
  }
  if (!std::ranges::all_of(weights.values(), [](float weight) { return std::isfinite(weight); }) ||
      weights.max_abs() == 0)
    refuse("the weights must be finite and not all 0. Give the values that the tile should hold.");

  const TileSetup setup = setup_of_reference(settings);
  std::shared_ptr<const Reference> healthy = setup.model(setup.blueprint(weights));
  if (!settings.has("rails") && std::ranges::min(weights.values()) < 0) return healthy;
  CellModel cells = cells_at_rails(settings, *healthy, setup.layout, weights, 1);
  return std::make_shared<ChipReference>(std::move(healthy), std::move(cells), std::vector<Suspect>{}, std::nullopt);
}

}  // namespace fewread
