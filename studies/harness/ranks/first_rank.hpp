#pragma once

#include "studies/harness/ranks/roll_call.hpp"

namespace fewread::studies::ranks {

/// Runs a study on rank 0 and deals its units to the others. However it ends, they are idle again afterwards.
StudyResult lead_study(Link& link, const std::vector<Member>& members, const Study& study, const Settings& settings,
                       std::uint64_t seed, const Executor& executor);

}  // namespace fewread::studies::ranks
