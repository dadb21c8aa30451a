#pragma once

#include <vector>

#include "studies/budget/target.hpp"
#include "studies/trials/grid.hpp"

namespace fewread::studies {

inline constexpr const char* kFullReadout = "full-readout";

/// What the budget study is asked for.
struct BudgetPlan : Grid {
  /// For each split and attempt; the same number on every evaluation tile.
  int instances(Condition condition, const Target& target) const;
  /// At which a design must serve, in seconds; the last is the chip's.
  std::vector<double> ages() const;
  std::vector<Condition> at_each_age(Condition condition) const;
  /// The methods, and then full readout if it is not among them, since it is the yardstick.
  std::vector<Method> with_yardstick() const;
  /// Refuses a target that the instances cannot show, and a sweep past the limit on trials.
  StudyLayout layout() const;

  std::vector<Target> targets;
  int max_instances = 0;
  bool one_age = false;
  double check_interval = 0;     ///< in seconds; 0 for none
  double faults_per_second = 0;  ///< on a tile; 0 where that is not known
};

}  // namespace fewread::studies
