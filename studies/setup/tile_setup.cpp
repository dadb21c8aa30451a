#include "studies/setup/tile_setup.hpp"

#include <algorithm>

#include "chip/slices.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::studies {
namespace {

std::optional<double> believed_last_check(const TileSetup& setup, double believed_age) {
  if (setup.baseline != Baseline::LastCheck) return std::nullopt;
  return std::max(0.0, believed_age - setup.since_last_check);
}

/// From the model that `of_array` makes of each slice, or of the whole weights.
std::shared_ptr<const Reference> composed(const TileSetup& setup, const Blueprints& tile, const auto& of_array) {
  if (tile.believed->slices().empty()) return of_array(tile.believed);
  const int separate = setup.slice_view().count();
  chip::SliceModels models = each<std::shared_ptr<const Reference>>(
      std::span(tile.believed->slices()).first(separate > 0 ? separate : tile.believed->slices().size()), of_array);
  if (separate > 0) return std::make_shared<chip::StackedSlices>(std::move(models));
  return std::make_shared<chip::SummedSlices>(std::move(models), setup.believed);
}

}  // namespace

std::string TileSetup::describe() const {
  std::vector<std::string> parts = built.describe();
  if (baseline == Baseline::DriftModel) parts.emplace_back("against the drift model");
  if (baseline == Baseline::LastCheck) {
    parts.push_back(since_last_check > 0 ? "against a check " + format_duration(since_last_check) + " earlier"
                                         : "against the last check");
  }
  if (baseline == Baseline::Commissioned) {
    parts.push_back(fmt::format("against a full readout {}", commissioning.age > 0
                                                                 ? "at " + format_duration(commissioning.age)
                                                                 : "after programming"));
  }
  if (measured) parts.push_back("healthy cells as measured in " + measured->files().at(0));
  if (believed.age != built.age) parts.push_back("assumed age " + format_duration(believed.age));
  if (arithmetic) parts.push_back("reference in " + arithmetic->name());
  if (!belief.empty()) parts.push_back(fmt::format("believed otherwise ({})", belief));
  return join(parts, ", ");
}

Blueprints TileSetup::blueprints(const Matrix& weights) const {
  const auto on = [&](const chip::Chip& chip) {
    // Only ideal devices give every instance the matrix of the targets.
    const bool shared = shares_tiles && (!chip.devices.law || baseline == Baseline::Programmed);
    return std::make_shared<const chip::Blueprint>(weights, chip, chip::Blueprint::Use{.shared = shared});
  };
  const auto as_built = on(built);
  return {as_built, belief.empty() ? as_built : on(believed)};
}

Blueprints TileSetup::blueprints(const WeightSource& source, Split split, size_t tile, Stream stream) const {
  Blueprints both = blueprints(source.weights(split, tile, stream));
  if (measured) {
    both.built = std::make_shared<const chip::Blueprint>(measured->weights(split, tile, stream), built,
                                                         chip::Blueprint::Use{.top = both.believed->top()});
  }
  return both;
}

std::shared_ptr<const Reference> TileSetup::model(const Blueprints& tile, double believed_age) const {
  std::optional<chip::Earlier> earlier;
  if (const auto age = believed_last_check(*this, believed_age)) earlier = {*age};
  if (baseline == Baseline::Commissioned) earlier = {commissioning.age, true};
  const auto exact = composed(*this, tile, [&](const auto& array) -> std::shared_ptr<const Reference> {
    if (!believed.devices.law || baseline == Baseline::Programmed) return array;
    return std::make_shared<chip::DriftModel>(array, believed_age, earlier, shares_tiles);
  });
  return arithmetic ? arithmetic->rounded(*exact, tile.believed) : exact;
}

std::shared_ptr<const Reference> TileSetup::model_at_commissioning(const Blueprints& tile) const {
  return composed(*this, tile, [&](const auto& array) -> std::shared_ptr<const Reference> {
    if (!believed.devices.law) return array;
    return std::make_shared<chip::DriftModel>(array, commissioning.age, std::nullopt, shares_tiles);
  });
}

std::shared_ptr<const Reference> TileSetup::model_of_written(
    const Blueprints& tile, const std::function<chip::DriftModel::Forecast(int slice)>& forecast) const {
  int slice = 0;
  const auto exact = composed(*this, tile, [&](const auto& array) -> std::shared_ptr<const Reference> {
    return std::make_shared<chip::DriftModel>(array, forecast(slice++));
  });
  return arithmetic ? arithmetic->rounded(*exact, tile.believed) : exact;
}

DesignContext TileSetup::design_context(Shape tile) const {
  return {.shape = slice_view().shape(tile),
          .forward_only = believed.forward_only,
          .noisy_outputs = believed.noisy_outputs(),
          .inputs = believed.inputs.limits()};
}

Matrix TileSetup::variances(const chip::Blueprint& blueprint, const Reference& model) const {
  Matrix sum = chip::departure_variances(blueprint, believed.age, believed_last_check(*this, believed.age),
                                         baseline == Baseline::DriftModel);
  if (arithmetic) sum += arithmetic->variances(chip::cell_values(model.cells()), model.top());
  return sum;
}

decoders::CheckPlan TileSetup::check_plan() const {
  return {.request = {.visible = visible},
          .noisy_outputs = believed.noisy_outputs(),
          .high_share = believed.faults.high_share,
          .depth = decoders::CheckPlan::Depth::Status};
}

void TileSetup::require_visible_faults() const {
  const chip::Rails rails = built.layout.rails(1);
  const chip::Rails range = built.layout.range(1);
  const double largest =
      built.layout.slice_scale(0) * built.layout.scale(0, 0) * std::max(rails.high - range.low, range.high - rails.low);
  if (largest >= visible) return;
  refuse_option(
      "visible",
      "a stuck device moves its cell by at most {:.3g} of the largest weight, so no fault would be visible at "
      "{:g}, and any design would seem to serve. Lower it.",
      largest, visible);
}

void TileSetup::require_usable(const Method& method) const {
  if (serves(method)) return;
  refuse(
      "--baseline last-check: {} chooses its probes as it reads, so the last check has no reads of them. Use bayes, or "
      "--baseline drift-model.",
      method.name);
}

void TileSetup::require_room(int faults, Shape shape) const {
  if (const chip::OwnFaults& own = built.faults.own; own.listed && faults > own.listed) {
    refuse_option("faults", "{} is more than the {} in {}. Give fewer, or leave this out.", faults,
                  own.listed.value_or(0), own.name);
  }
  if (slice_view().shape(shape).rows > kMaxLines) {
    refuse_option("slice-outputs",
                  "{} slices of {} outputs are more than the limit of {}. Give a smaller tile, or summed.",
                  slice_view().count(), shape.rows, kMaxLines);
  }
  if (const std::optional<Direction> sensed = built.faults.lines(); sensed && faults > shape.outputs(*sensed)) {
    refuse_option("faults", "{} is more than the tile's {} {}. Give fewer faults or a larger tile.", faults,
                  shape.outputs(*sensed), sensed == Direction::Forward ? "rows" : "columns");
  }
  if (faults > shape.cells()) {
    refuse_option("faults", "{} is more than the {} cells of a {} x {} tile. Give fewer faults or a larger tile.",
                  faults, shape.cells(), shape.rows, shape.cols);
  }
}

}  // namespace fewread::studies
