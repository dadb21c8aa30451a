#pragma once

#include <vector>

#include "studies/harness/executor.hpp"
#include "studies/trials/trial.hpp"

namespace fewread::studies {

/// Trials of one method at one design, on the instances first .. last - 1 of one condition.
struct Batch {
  Condition condition;
  DesignedMethod designed;
  int first = 0;
  int last = 0;
  Scoring scoring = Scoring::MethodsList;
  decoders::CheckPlan::Depth depth = decoders::CheckPlan::Depth::Status;
  const std::vector<int>* numbers = nullptr;  ///< of the instances, if `first` and `last` count along this list

  int number(int place) const { return numbers == nullptr ? place : (*numbers)[place]; }
};

/// Each batch's outcomes, in order of instance. The stage's units are counted here.
std::vector<std::vector<Outcome>> run_batches(const std::vector<Batch>& batches, const TileBank& bank,
                                              Executor& executor, Stage stage);

}  // namespace fewread::studies
