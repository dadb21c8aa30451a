#pragma once

#include "studies/table/plan.hpp"

namespace fewread::studies {

/// A read count means something only where the mean F1 reaches this.
inline constexpr double kF1Bar = 0.9;

/// The reads that each method needs, for each fault count and noise level.
StudyResult run_table(const TablePlan& plan, std::uint64_t seed, Executor& executor);
StudyView table_view();
/// The table as a paper lays it out: methods down, fault counts across, and a part for each noise level.
report::Layout lay_out_read_counts(const StudyResult& result);

}  // namespace fewread::studies
