#pragma once

#include "studies/budget/target.hpp"
#include "studies/setup/check_cost.hpp"
#include "studies/study.hpp"
#include "studies/trials/grid.hpp"

namespace fewread {

inline constexpr const char* kFullReadout = "full-readout";

/// The checked settings of the budget study.
struct BudgetPlan {
  static Options options(const std::vector<Method>& offered);
  BudgetPlan(const Settings& given, const std::vector<Method>& offered);

  /// For each split and attempt; the same number on every evaluation tile.
  int instances(Condition condition, const Target& target) const;
  std::vector<Condition> at_each_age(Condition condition) const;
  StudyLayout layout() const;

  Settings settings;
  WeightSource weights;
  TileSetup setup;
  Chip chip;
  std::vector<Method> methods;  ///< those asked for, then full readout if it was not, since it is the yardstick
  size_t listed = 0;            ///< how many were asked for
  std::vector<Condition> conditions;
  std::vector<Target> targets;
  std::vector<double> ages;  ///< at which a design must serve, in seconds; the last is the setup's
};

}  // namespace fewread
