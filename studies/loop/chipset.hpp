#pragma once

#include "studies/loop/life.hpp"

namespace fewread::studies {

/// The tiles of a loop's chips. Any number of threads may call it.
class Chipset {
 public:
  /// The plan must outlive this.
  Chipset(const LoopPlan& plan, std::uint64_t seed);

  Stream stream(int chip, int tile) const { return (chip == 0 ? root_ : root_.child("chip").child(chip)).child(tile); }
  TileDesign design(int tile) const;
  /// Has the network work out what this policy will ask of it, while it can still use every thread.
  void prepare(const Policy& policy) const;
  /// The tile's share of the reads, over the mean tile's, where they go by harm.
  double read_factor(int tile) const;

 private:
  /// Of a chip with no network, each made when it is first needed.
  struct Slot {
    std::once_flag made;
    Blueprints blueprints;
  };

  const LoopPlan& plan_;
  Stream root_;
  mutable std::vector<Slot> slots_;
  InputStatistics unknown_inputs_;
  std::vector<float> even_harms_;
  mutable std::once_flag shared_out_;
  mutable std::vector<double> read_factors_;
};

}  // namespace fewread::studies
