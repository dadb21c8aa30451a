#pragma once

#include "studies/drift/plan.hpp"

namespace fewread::studies {

/// Means are over the tiles.
struct DriftCosts {
  double reads = 0;
  double max_reads = 0;
  double programming_reads = 0;
  double extra_passes = 0;
  double digital_fraction = 0;
  double weight_error = 0;
  double phases = 0;
  double design = 0;  ///< its place among those of a caller's own method
};

struct DriftOutcome {
  DriftCosts costs;
  std::vector<double> accuracy;  ///< 0 or 100 for each image; empty without --data
  std::vector<double> weight_space_accuracy;
};

/// One method on one scenario's chip at one age.
struct DriftTrial {
  const DriftEntry* method = nullptr;
  size_t scenario = 0;
  double age = 0;
};

/// A scenario's devices depend on the seed and its name alone, and a method's reads on those, the age and its own name.
/// Neighbouring trials of one scenario and age share the work of ageing the chip.
std::vector<DriftOutcome> run_drift_trials(const DriftPlan& plan, const std::vector<DriftTrial>& trials,
                                           std::uint64_t seed, Executor& executor);

}  // namespace fewread::studies
