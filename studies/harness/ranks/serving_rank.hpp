#pragma once

#include "studies/harness/ranks/link.hpp"
#include "studies/harness/study.hpp"

namespace fewread::studies::ranks {

/// Runs the study that a Begin message names, computing only the units that rank 0 deals, until rank 0 ends it.
void serve_study(Link& link, const std::vector<Study>& offered, const Fields& begin);

}  // namespace fewread::studies::ranks
