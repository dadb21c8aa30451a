#pragma once

#include <map>

#include "studies/drift/plan.hpp"
#include "studies/network/score_loss.hpp"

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

/// One method in one scenario at one age, by chip. Without a score, each chip's list of samples is empty.
struct DriftOutcome {
  std::vector<DriftCosts> costs;
  ChipScores scores;
  ChipScores weight_space_scores;
};

struct DriftOutcomes {
  /// By method, scenario and age. `programmed` is there at age 0, whether it is listed or not.
  std::map<std::tuple<std::string, size_t, double>, DriftOutcome> trials;
  std::vector<Scores> digital;  ///< by scenario
};

/// A chip's devices depend on the seed, its number and its scenario's name alone, and a method's reads on those, the
/// age and its own name.
DriftOutcomes run_drift_trials(const DriftPlan& plan, std::uint64_t seed, Executor& executor);

}  // namespace fewread::studies
