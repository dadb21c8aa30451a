#include "studies/setup/tile_setup.hpp"

#include <algorithm>

#include "chip/drift_model.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread::studies {
namespace {

std::optional<double> believed_last_check(const TileSetup& setup, double believed_age) {
  if (setup.baseline != Baseline::LastCheck) return std::nullopt;
  return std::max(0.0, believed_age - setup.since_last_check);
}

}  // namespace

std::string TileSetup::describe() const {
  std::vector<std::string> parts = built.describe();
  if (baseline == Baseline::DriftModel) parts.emplace_back("against the drift model");
  if (baseline == Baseline::LastCheck) {
    parts.push_back(since_last_check > 0 ? "against a check " + format_duration(since_last_check) + " earlier"
                                         : "against the last check");
  }
  if (believed.age != built.age) parts.push_back("assumed age " + format_duration(believed.age));
  if (arithmetic) parts.push_back("reference in " + arithmetic->name());
  if (!belief.empty()) parts.push_back(fmt::format("believed otherwise ({})", belief));
  return join(parts, ", ");
}

Blueprints TileSetup::blueprints(const Matrix& weights) const {
  const auto as_built = std::make_shared<const chip::Blueprint>(weights, built);
  return {as_built, belief.empty() ? as_built : std::make_shared<const chip::Blueprint>(weights, believed)};
}

std::shared_ptr<const Reference> TileSetup::model(const Blueprints& tile, double believed_age) const {
  std::shared_ptr<const Reference> exact = tile.believed;
  if (believed.devices.law && baseline != Baseline::Programmed)
    exact = std::make_shared<chip::DriftModel>(tile.believed, believed_age, believed_last_check(*this, believed_age));
  return arithmetic ? arithmetic->rounded(*exact, tile.believed) : exact;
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
  const double largest = built.layout.scale(0, 0) * std::max(rails.high - range.low, range.high - rails.low);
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
