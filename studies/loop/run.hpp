#pragma once

#include "studies/loop/check_record.hpp"
#include "studies/loop/plan.hpp"

namespace fewread::studies {

/// The lives of all the chips under one policy.
struct ChipLife {
  std::vector<std::vector<CheckRecord>> records;  ///< by row, then by tile, chip after chip
  std::vector<ChipScores> after;                  ///< by row; empty where the score was not taken
  std::vector<ChipScores> before;
  ChipScores programmed;                      ///< right after programming in the policy's way, with no faults
  size_t design = 0;                          ///< of the policy's correction
  std::vector<std::vector<FaultFate>> fates;  ///< by tile, where the plan lists faults
};

/// The scores that lives are held against. A run adds those that it needs and does not find.
struct Yardsticks {
  ChipScores digital;
  std::map<std::optional<double>, ChipScores> programmed;  ///< by the noise of feedback; none for plain programming
};

/// One for each policy.
std::vector<ChipLife> run_lives(const LoopPlan& plan, std::uint64_t seed, Executor& executor, Yardsticks& yardsticks);

}  // namespace fewread::studies
