#include "api/library/tile.hpp"
#include "api/edited_tile.hpp"

namespace fewread {
namespace {

std::vector<Suspect> as_suspects(const std::vector<sim::Fault>& faults) {
  std::vector<Suspect> suspects;
  for (const sim::Fault& fault : faults) suspects.push_back({fault.cell, fault.deviation, 1});
  return suspects;
}

}  // namespace

struct SimulatedTile::Parts : api::EditedTile {
  using EditedTile::EditedTile;
};

SimulatedTile::SimulatedTile(const Flags& flags) : SimulatedTile(std::make_unique<Parts>(flags)) {}

SimulatedTile::SimulatedTile(std::unique_ptr<Parts> parts)
    : Reader(parts->reader().shape(), parts->reader().forward_only()), parts_(std::move(parts)) {}

SimulatedTile::~SimulatedTile() = default;

OutputRange SimulatedTile::range(Direction direction) const { return parts_->reader().range(direction); }

const Reference& SimulatedTile::reference() const { return parts_->reference(); }

std::vector<Suspect> SimulatedTile::faults() const { return as_suspects(parts_->faults()); }

std::vector<Suspect> SimulatedTile::visible_faults() const { return as_suspects(parts_->visible()); }

Matrix SimulatedTile::measure(Direction direction, const Matrix& probes, int repeats) {
  return parts_->reader().read(direction, probes, repeats);
}

}  // namespace fewread
