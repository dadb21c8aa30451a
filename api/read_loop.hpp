// From a user's options to a chip's life, for `loop` and for a `budget` with a margin.
#pragma once

#include "studies/loop/plan.hpp"

namespace fewread::api {

Options loop_options(const std::vector<Method>& offered);
/// The methods must outlive the plan.
studies::LoopPlan read_loop(const Settings& settings, const std::vector<Method>& offered);

}  // namespace fewread::api
