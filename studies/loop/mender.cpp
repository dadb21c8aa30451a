#include "studies/loop/mender.hpp"

#include <algorithm>
#include <cmath>

#include "chip/amended_reference.hpp"
#include "core/vector_math.hpp"
#include "studies/own_tile/known.hpp"

namespace fewread::studies {

Mender::Mender(const TileSetup& setup, Blueprints blueprints, const Policy& policy, SpareKind spare_kind,
               repair::Stakes stakes)
    : setup_(setup),
      blueprints_{blueprints.believed, std::move(blueprints.believed)},
      repairs_(policy.repairs),
      spares_(spare_kind, policy.spares, blueprints_.believed->shape()) {
  if (repairs_.acts_on_weights())
    upkeep_ = std::make_unique<repair::Upkeep>(blueprints_.believed, repairs_, std::move(stakes));
}

void Mender::set_time(double now) {
  now_ = now;
  model_.reset();
  if (upkeep_) upkeep_->set_time(now);
}

std::shared_ptr<const Reference> Mender::model() const {
  if (model_) return model_;
  if (!upkeep_) return model_ = setup_.model(blueprints_, now_);
  // Against a full readout, only the change since then is unknown.
  const bool since = commissioning_ && !repairs_.refresh;
  const float spread = since ? setup_.model(blueprints_, now_)->spread() : 0;
  return model_ = setup_.model_of_written(blueprints_, [&](int slice) {
    chip::DriftModel::Forecast forecast = upkeep_->tile().forecast(slice);
    if (since) forecast.spread = spread;
    return forecast;
  });
}

std::shared_ptr<const Reference> Mender::reference() const {
  const std::shared_ptr<const Reference> healthy =
      commissioning_
          ? std::make_shared<chip::CommissionedReference>(*commissioning_, *at_commissioning_, model(), setup_.believed)
          : model();
  return upkeep_ ? healthy : std::make_shared<chip::AmendedReference>(healthy, waiting_changes());
}

double Mender::expected_size() const {
  return upkeep_ ? upkeep_->drift().gain : std::sqrt(energy(chip::cell_values(model()->cells()).values()));
}

float Mender::expected_alone(Cell cell) const {
  const chip::Wires& wires = setup_.believed.wires;
  if (setup_.slice_view().count() > 0 || !(wires.solved() || wires.ir_drop > 0))
    return upkeep_->tile().expected_weight(cell);
  Matrix probe(1, blueprints_.believed->shape().cols);
  probe(0, cell.col) = 1;
  return model()->expected(Direction::Forward, probe)(0, cell.row);
}

bool Mender::knows(Cell cell) const {
  return upkeep_ ? upkeep_->tile().stuck(cell).scale != 0
                 : std::ranges::count(spares_.waiting().cells, cell, &Suspect::cell) > 0;
}

void Mender::commission(Reader& reader) {
  commissioning_.reset();
  model_.reset();
  at_commissioning_ = upkeep_ ? model() : setup_.model_at_commissioning(blueprints_);
  commissioning_ = chip::commission(reader, setup_.believed, setup_.commissioning.repeats);
  if (!upkeep_) commissioning_->remove(waiting_changes());
  model_.reset();
}

void Mender::rewritten(std::span<const Cell> cells) {
  model_.reset();
  if (!commissioning_ || cells.empty()) return;
  std::vector<Cell> stacked;
  for (int slice = 0; slice < std::max(setup_.slice_view().count(), 1); ++slice) {
    for (const auto [row, col] : cells) stacked.push_back({row + slice * blueprints_.believed->shape().rows, col});
  }
  commissioning_->forget(stacked, *at_commissioning_);
}

std::vector<chip::Change> Mender::waiting_changes() const {
  return changes_of(each<Suspect>(spares_.waiting().cells, [&](const Suspect& fault) {
    return in_slices_.contains(fault.cell) ? in_slices_.at(fault.cell) : fault;
  }));
}

FaultMap Mender::in_weights(const FaultMap& found) {
  const SliceView slices = setup_.slice_view();
  for (const Suspect& suspect : slices.count() > 0 ? std::span(found.cells) : std::span<const Suspect>()) {
    if (const auto of_weight = slices.of_weights(suspect, *model())) in_slices_[of_weight->cell] = suspect;
  }
  return slices.of_weights(found, *model());
}

FaultMap Mender::allot(const FaultMap& found) {
  if (upkeep_ && !repairs_.spares) return {};
  std::vector<Suspect> known = joined({spares_.waiting().cells, found.cells});
  FaultMap replaced = spares_.allot(found);
  for (const Line line : replaced.lines) {
    std::ranges::copy_if(known, std::back_inserter(replaced.cells),
                         [&](const Suspect& fault) { return line.holds(fault.cell); });
    std::erase_if(known, [&](const Suspect& fault) { return line.holds(fault.cell); });
  }
  if (!upkeep_) return replaced;
  for (const Suspect& fault : replaced.cells) upkeep_->forget(fault.cell);
  for (const Line line : replaced.lines) {
    for (int input = 0; input < blueprints_.believed->shape().inputs(line.sensed); ++input)
      upkeep_->forget(Cell::at(line.sensed, line.index, input));
  }
  return replaced;
}

FaultMap Mender::take(const FaultMap& found) {
  for (const Suspect& suspect : upkeep_ ? std::span(found.cells) : std::span<const Suspect>()) {
    repair::Located located{suspect.cell, std::isnan(suspect.deviation) ? 0 : suspect.deviation, suspect.device,
                            suspect.stuck_high};
    upkeep_->learn(
        located, setup_.believed.wires.solved() ? std::span(model()->cells().reach) : std::span<const Both<Matrix>>());
  }
  return allot(found);
}

FaultMap Mender::take(const repair::StuckDevices& found) {
  FaultMap visible;
  for (const auto& [cell, mode] : found) {
    const float healthy = upkeep_->tile().expected_weight(cell);
    upkeep_->learn(cell, mode);
    const float deviation = upkeep_->tile().expected_weight(cell) - healthy;
    if (std::abs(deviation) >= setup_.visible * blueprints_.believed->top()) visible.cells.push_back({cell, deviation});
  }
  return allot(visible);
}

}  // namespace fewread::studies
