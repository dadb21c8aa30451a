#include "sim/tile.hpp"

#include <set>

namespace fewread::sim {

Tile::Tile(std::shared_ptr<const chip::Blueprint> blueprint, Stream stream, Moment moment,
           std::optional<chip::Scenario> scenario)
    : blueprint_(std::move(blueprint)),
      stream_(stream),
      scenario_(scenario.value_or(blueprint_->chip().scenario)),
      field_(scenario_.field(blueprint_->shape(), stream.child("field"))) {
  set_moment(moment);
}

void Tile::set_moment(Moment moment) {
  moment_ = moment;
  if (blueprint_->ideal()) return;
  healthy_ = std::make_shared<chip::Crossbar>(blueprint_->wired(devices().weights(true)));
  update_faults(0);
}

void Tile::update_faults(size_t first) {
  const chip::CellLayout& layout = blueprint_->layout();
  std::optional<DeviceDraws> drawn;
  if (!blueprint_->ideal()) drawn.emplace(devices());
  changes_.resize(faults_.size());
  for (size_t f = first; f < faults_.size(); ++f) {
    Fault& fault = faults_[f];
    const StuckMode mode = layout.mode(fault.device, blueprint_->rails());
    float held = layout.target(mode.plane, blueprint_->weights()[fault.cell]);
    float seen = held;
    if (drawn) {
      drawn->compute(mode.plane, fault.device.index, fault.cell.row);
      held = drawn->held()[fault.cell.col];
      seen = drawn->seen()[fault.cell.col];
    }
    fault.deviation = mode.scale * (mode.rail - held);
    changes_[f] = {fault.cell, mode.scale * (mode.rail - seen)};
  }
}

void Tile::stick(const std::vector<Fault>& faults) {
  std::set<Cell> stuck;
  for (const Fault& fault : faults_) stuck.insert(fault.cell);
  for (const Fault& fault : faults) {
    if (!stuck.contains(fault.cell)) faults_.push_back(fault);
  }
  update_faults(stuck.size());
}

void Tile::remove_faults(const auto& matches) {
  std::erase_if(faults_, [&](const Fault& fault) { return matches(fault.cell); });
  std::erase_if(changes_, [&](const chip::Change& change) { return matches(change.cell); });
}

void Tile::remap(Cell cell) {
  remove_faults([&](Cell other) { return other == cell; });
}

void Tile::remap(Direction sensed, int line) {
  remove_faults([&](Cell cell) { return cell.output(sensed) == line; });
}

Matrix Tile::multiply(Direction direction, const Matrix& probes) const {
  return healthy().multiply(direction, probes, changes_);
}

Matrix Tile::weights() const {
  if (!blueprint_->chip().devices.flicker) return seen_weights();
  Matrix now = devices().weights(false);
  for (const Fault& fault : faults_) now[fault.cell] += fault.deviation;
  return now;
}

Matrix Tile::seen_weights() const {
  Matrix now = healthy().weights().unpacked();
  for (const chip::Change& change : changes_) now[change.cell] += change.by;
  return now;
}

Matrix Tile::inference_weights(bool as_seen) const {
  Matrix now = as_seen ? seen_weights() : weights();
  return blueprint_->chip().wires.ir_drop > 0 ? blueprint_->wired(now).effective_weights() : std::move(now);
}

}  // namespace fewread::sim
