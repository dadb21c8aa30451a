#pragma once

#include "studies/budget/plan.hpp"
#include "studies/budget/profile.hpp"

namespace fewread::studies {

/// One method's answer to one condition and target, from its last attempt, at the age where it did worst.
struct Budget {
  Evaluation evaluation(const TileBank& bank) const { return {batch, outcomes, bank}; }
  bool met() const { return target.met(bounds); }

  Target target;
  Batch batch;
  std::vector<Outcome> outcomes;
  Attempt attempt;
  Bounds bounds;
  bool calibrated = false;  ///< the design met the requirements on the calibration split
  int planned = 0;          ///< the instances of a plain test
  int draws = 0;            ///< that were searched for faint faults, beside the outcomes
  DesignProfile profile;
};

/// A budget for each condition, within that for each target, and within that for each of the methods.
/// `extras` gets the designs tried on the calibration split, and every test on the evaluation split.
std::vector<Budget> find_budgets(const BudgetPlan& plan, const std::vector<Method>& methods,
                                 const TileBank& calibration, const TileBank& evaluation, Executor& executor,
                                 std::map<std::string, Table>& extras);

}  // namespace fewread::studies
