// Whether a policy keeps the accuracy within a margin, and if none does, why.
#pragma once

#include "studies/loop/run.hpp"

namespace fewread::studies {

/// A policy's largest loss of accuracy, in points, with its paired 95% interval over the images.
struct WorstLoss {
  double points = 0;
  double half_width = 0;
  int check = 0;  ///< from 0
  bool before_check = false;
};

/// The first check's accuracy beforehand is left out: no correction has been measured by then, whatever the policy.
WorstLoss worst_loss(const Policy& policy, const ChipLife& life, const Hits& programmed);

/// What keeps the best of the plan's policies from the margin, and what to change.
std::string why_no_policy(const LoopPlan& plan, const LoopRun& run);

/// The share of the visible faults so far that a policy has left in place after this check, from 0. NaN if none came.
double share_left(const ChipLife& life, int check);

/// Beyond this share of faults left, a policy's use of spares says nothing of the spares that the faults need.
inline constexpr double kMostShareLeft = 1.0 / 3;

}  // namespace fewread::studies
