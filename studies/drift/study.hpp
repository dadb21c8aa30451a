#pragma once

#include "studies/drift/plan.hpp"

namespace fewread::studies {

/// The extra table with the summary's columns, averaged over the scenarios.
inline constexpr const char* kScenarioMeans = "scenario-means";

/// Ages a network's tiles, corrects them, and measures the accuracy.
StudyResult run_drift(const DriftPlan& plan, std::uint64_t seed, Executor& executor);
StudyView drift_view();

}  // namespace fewread::studies
