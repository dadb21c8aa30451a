// Which policy keeps the score within a margin at the least cost, and if none does, why.
#pragma once

#include "studies/loop/run.hpp"

namespace fewread::studies {

inline constexpr const char* kPolicyTable = "policies";
inline constexpr const char* kRecommendation = "recommendation";

/// A policy's loss, in the margin's unit, at the moment where its upper bound is highest.
struct WorstLoss {
  bool within(const Margin& margin) const { return loss.high <= margin.size; }

  Estimate loss;
  int check = 0;  ///< from 0
  bool before_check = false;
};

/// The first check's score beforehand is left out where there is a correction and a later check: none has been
/// measured by then, whatever the policy.
WorstLoss worst_loss(const LoopPlan& plan, const Policy& policy, const ChipLife& life);

/// What the checks of one tile cost over its life.
struct LifeCost {
  LifeCost() = default;
  LifeCost(const LoopPlan& plan, const ChipLife& life);

  /// One row's records. It leaves the price as it is.
  void add(const std::vector<CheckRecord>& row);
  /// Day one included.
  double chip_joules(const chip::Costs& costs) const;

  double reads = 0;
  Both<double> phases;
  double writes = 0;
  double operations = 0;
  double setup_reads = 0, setup_writes = 0, setup_operations = 0;
  /// For comparing policies: the phases, writes and operations, then the spares and patches, then the work of day one.
  std::array<double, 3> price{};
};

/// Adds the table of policies, and the recommendation: the cheapest that is shown to stay within the plan's margin.
void recommend(const LoopPlan& plan, const std::vector<ChipLife>& lives, StudyResult& result);

/// A sentence that names the cheapest method at each interval, where several are compared.
std::vector<std::string> cheapest_by_interval(const LoopPlan& plan, const std::vector<ChipLife>& lives);

/// The share of the visible faults so far that a policy has left in place after this check, from 0. NaN if none came.
double share_left(const ChipLife& life, int check);

/// Beyond this share of faults left, a policy's use of spares says nothing of the spares that the faults need.
inline constexpr double kMostShareLeft = 1.0 / 3;

}  // namespace fewread::studies
