#pragma once

#include "studies/loop/life.hpp"

namespace fewread::studies {

/// For each test image, 1 if it was classified rightly. Empty where the accuracy was not taken.
using Hits = std::vector<double>;

/// A chip's life under one policy.
struct ChipLife {
  std::vector<std::vector<CheckRecord>> records;  ///< by check, then by tile
  std::vector<Hits> after;                        ///< by check
  std::vector<Hits> before;
};

struct LoopRun {
  Hits programmed;              ///< right after programming, with no faults
  std::vector<ChipLife> lives;  ///< by policy
  std::vector<size_t> designs;  ///< of each policy's correction
};

LoopRun run_lives(const LoopPlan& plan, std::uint64_t seed, Executor& executor);

}  // namespace fewread::studies
