#pragma once

#include "studies/loop/plan.hpp"

namespace fewread::studies {

inline constexpr const char* kSearchTable = "search";

/// A search for the cheapest policy that keeps a network's score within the loop's margin.
struct SizingPlan {
  StudyLayout layout() const;

  LoopPlan loop;                         ///< each of its policies is searched over the three lists below
  std::vector<double> intervals;         ///< from the longest; 0 alone for waves
  std::vector<repair::Repairs> repairs;  ///< from the plainest
  std::vector<int> reads;                ///< from the fewest
};

/// Searches on a calibration chip, and then tests what it chose on the loop's chips. The result is a loop's.
StudyResult run_sizing(const SizingPlan& plan, std::uint64_t seed, Executor& executor);

}  // namespace fewread::studies
