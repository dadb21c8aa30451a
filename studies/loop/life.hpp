#pragma once

#include <set>

#include <map>
#include "chip/commissioning.hpp"
#include "sim/simulated_reader.hpp"
#include "sim/tile.hpp"
#include "studies/loop/controller.hpp"
#include "studies/loop/plan.hpp"

namespace fewread::studies {

/// One check of one tile. Every field is a double, so that records add up and travel as arrays.
struct CheckRecord {
  double reads = 0;  ///< all of them
  double phases = 0;
  double transposed_phases = 0;
  double confirmation_reads = 0;
  double fallback_reads = 0;
  double correction_reads = 0;
  double setup_reads = 0;  ///< on day one; in the first check's record only
  double setup_spares = 0;
  double setup_faults = 0;  ///< visible ones
  double rate = 1;          ///< the tile's own rate of faults, over the mean
  double undecided = 0;
  double arrived = 0;  ///< faults since the last check, visible or not
  double full_readout_reads = 0;
  double full_readout_phases = 0;
  double new_faults = 0;  ///< visible ones
  double new_faults_found = 0;
  double faults_left = 0;  ///< visible, and not remapped
  double remaps = 0;
  double false_remaps = 0;
  double spares_used = 0;
  double spares_left = 0;
  double ran_out = 0;
};

/// What all the lives of one tile share.
struct TileDesign {
  Blueprints blueprints;
  std::function<const drift::TileInputs&()> inputs;
  size_t correction_design = 0;
};

/// One tile under one policy. Its devices and faults depend on the stream alone, so policies are paired.
class TileLife {
 public:
  /// Programs the tile and maps its day-one defects. The plan and the policy must outlive it.
  TileLife(const LoopPlan& plan, const Policy& policy, const TileDesign& design, Stream stream);

  /// Ages the tile to a check, and sticks the cells that fail on the way.
  void advance(int check);
  CheckRecord check();

  Matrix weights() const { return tile_.inference_weights(false); }
  drift::Correction correction() const { return correction_.behind(blueprints_.believed->output_scales()); }

 private:
  struct Arrival {
    sim::Fault fault;
    int check = 0;  ///< the first that could find it; 0 on day one
  };

  void schedule_faults();
  void stick_arrivals();
  void update_model();
  /// A check's reader sees the slices as the controller may. A correction's sees the weights.
  sim::SimulatedReader reader(std::string_view purpose, bool for_check) const;
  /// The faults that wait for a spare, as a check's reads hold them.
  std::vector<chip::Change> waiting_changes() const;
  /// A check's map in terms of the weights.
  FaultMap take_in(const FaultMap& found);
  std::vector<sim::Fault> visible() const;
  FaultMap oracle_map() const;
  /// Returns the deviations that the spares removed.
  FaultMap repair(const FaultMap& found, CheckRecord& record);

  const LoopPlan& plan_;
  const Policy& policy_;
  Blueprints blueprints_;
  Stream stream_;
  sim::Tile tile_;
  Spares spares_;
  std::vector<Arrival> arrivals_;
  std::set<Cell> fresh_;  ///< stuck since the last check
  double rate_;
  int check_ = 0;
  std::shared_ptr<const Reference> model_;
  std::optional<chip::Commissioning> commissioning_;
  std::shared_ptr<const Reference> at_commissioning_;
  std::map<Cell, Suspect> in_slices_;  ///< for each cell that was found in separate slices, what the check saw
  double model_size_ = 0;
  std::unique_ptr<drift::Corrector> corrector_;
  drift::Correction correction_;
  CheckRecord day_one_;
};

}  // namespace fewread::studies
