#pragma once

#include "studies/budget/plan.hpp"

namespace fewread::studies {

/// The fewest reads with which each method meets a target, and what they cost a chip.
StudyResult run_budget(const BudgetPlan& plan, std::uint64_t seed, Executor& executor);
StudyView budget_view();

}  // namespace fewread::studies
