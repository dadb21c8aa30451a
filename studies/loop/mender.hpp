// The side of the loop that repairs. Of the truth it has only the means to remap, to read and to write.
#pragma once

#include <map>

#include "chip/commissioning.hpp"
#include "studies/loop/plan.hpp"

namespace fewread::studies {

/// What a controller knows of one tile, and what it does about the faults that it is told of.
class Mender {
 public:
  /// The setup must outlive this.
  Mender(const TileSetup& setup, Blueprints blueprints, const Policy& policy, SpareKind spare_kind,
         repair::Stakes stakes);

  const Spares& spares() const { return spares_; }
  /// Null for a policy that has spares at most.
  repair::Upkeep* upkeep() { return upkeep_.get(); }
  const repair::Upkeep* upkeep() const { return upkeep_.get(); }
  repair::DigitalPart digital() const { return upkeep_ ? upkeep_->digital() : repair::DigitalPart(); }

  /// The tile's age, as it is believed.
  void set_time(double now);
  /// What a check holds its reads against now, known faults included.
  std::shared_ptr<const Reference> reference() const;
  /// The size to which drift is expected to have shrunk the weights, in any unit.
  double expected_size() const;
  /// What a read of its input alone should show of a cell. Only with an upkeep().
  float expected_alone(Cell cell) const;
  /// Whether a stuck cell is on the list, with no spare.
  bool knows(Cell cell) const;

  /// Reads the tile in full, as the baseline from now on.
  void commission(Reader& reader);
  /// Those cells no longer hold what that readout showed.
  void rewritten(std::span<const Cell> cells);

  /// A check's map in terms of the weights.
  FaultMap in_weights(const FaultMap& found);
  /// Adds to the known faults, and returns the cells and lines that spares are to replace. The cells include the known
  /// ones of those lines.
  FaultMap take(const FaultMap& found);
  /// The same for devices whose rails are known.
  FaultMap take(const repair::StuckDevices& found);

 private:
  /// Without the commissioning, and without the faults that only wait for a spare.
  std::shared_ptr<const Reference> model() const;
  /// The faults that wait for a spare, as a check's reads hold them.
  std::vector<chip::Change> waiting_changes() const;
  FaultMap allot(const FaultMap& found);

  const TileSetup& setup_;
  Blueprints blueprints_;
  repair::Repairs repairs_;
  Spares spares_;
  std::unique_ptr<repair::Upkeep> upkeep_;
  double now_ = 0;
  mutable std::shared_ptr<const Reference> model_;  ///< null until it is asked for
  std::optional<chip::Commissioning> commissioning_;
  std::shared_ptr<const Reference> at_commissioning_;
  std::map<Cell, Suspect> in_slices_;  ///< for each cell that was found in separate slices, what the check saw
};

}  // namespace fewread::studies
