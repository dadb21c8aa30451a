#pragma once

#include "studies/loop/plan.hpp"

namespace fewread::studies {

/// A chip's life: at each check, locate new faults, remap them, and correct the drift.
StudyResult run_loop(const LoopPlan& plan, std::uint64_t seed, Executor& executor);
StudyView loop_view();

}  // namespace fewread::studies
