#pragma once

#include "studies/loop/arrivals.hpp"
#include "studies/loop/fault_log.hpp"
#include "studies/loop/tile_watch.hpp"
#include "studies/network/programming.hpp"

namespace fewread::studies {

/// What all the lives of one tile share.
struct TileDesign {
  Blueprints blueprints;
  std::function<const drift::TileInputs&()> inputs;
  repair::Stakes stakes;
  size_t correction_design = 0;
  double read_factor = 1;  ///< of the policy's limit
};

/// One tile under one policy. Its devices and faults depend on the stream alone, so policies are paired.
class TileLife {
 public:
  /// Programs the tile and maps its day-one defects. The plan and the policy must outlive it.
  TileLife(const LoopPlan& plan, const Policy& policy, TileDesign design, Stream stream);

  /// The rows of the report that it has lived.
  int rows() const { return rows_; }
  /// Lives on until just before the last check of the next row.
  void advance();
  /// Makes that check.
  CheckRecord end_row();
  const std::vector<FaultFate>& fates() const { return log_.fates(); }
  /// As the network meets the tile: behind its patches and its correction.
  Acting acting() const;

 private:
  void live_day_one();
  /// Ages the tile to the next check, and sticks the cells that fail on the way.
  void age();
  void check();
  Finding find_faults(const Readings* shared);
  void count_reports(const FaultMap& found);
  /// Returns the reader's reads.
  double charge(const sim::SimulatedReader& reader);
  void stick_arrivals();
  /// Between checks, a controller can still follow the mean drift that its model predicts.
  void follow_drift();
  /// A check's reader sees the slices as the controller may. Any other sees the weights.
  sim::SimulatedReader reader(std::string_view purpose, bool for_check) const;
  std::vector<sim::Fault> visible() const;
  /// Tells the Mender every visible fault, or on day one every stuck device, and returns what its spares replace.
  FaultMap tell_truth();
  void remap(const FaultMap& replaced);
  /// Returns the cells that were written.
  std::vector<Cell> repair(size_t located);
  void prepare_corrector(Reader& of_weights);
  /// The age, from now on, for which a write is planned.
  double serve_at() const;
  void add_state(CheckRecord& record) const;

  const LoopPlan& plan_;
  const Policy& policy_;
  TileDesign design_;
  Stream stream_;
  sim::Tile tile_;
  Mender mender_;
  double rate_;
  std::vector<Arrival> arrivals_;
  size_t arrived_ = 0;
  FaultLog log_;
  int check_ = 0;
  int rows_ = 0;
  double model_size_ = 0;
  std::unique_ptr<drift::Corrector> corrector_;
  drift::Correction correction_;
  std::optional<TileWatch> watch_;
  std::optional<sim::SimulatedReader> watch_reader_;  ///< one for the whole life
  CheckRecord record_;                                ///< of the row so far, in sums
};

}  // namespace fewread::studies
