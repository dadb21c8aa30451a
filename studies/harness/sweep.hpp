// Lists of values for a chip's options.
#pragma once

#include <string>
#include <vector>

#include "studies/harness/study.hpp"

namespace fewread::studies {

/// The extra table of a sweep's result. It has a column for each swept option, and a row for each point.
inline constexpr const char* kSweepPoints = "sweep";

/// The same study, run once for each combination of the values of its options that sweep, all with one seed. Every
/// table gains a column for each option that has several values.
Study sweeping(const Study& study);

/// A row of kSweepPoints in words, from this column on: "adc-bits 4, age 1y".
std::string point_name(const Table& points, size_t row, size_t first_column = 0);
std::string point_value(const Table& points, size_t row, const Column& column);

/// Each point's own part of a sweep's summary and extra tables.
std::vector<StudyResult> results_by_point(const StudyResult& swept);

/// The view's tables with the rows of all points, and a column for each swept option.
report::Layout lay_out_sweep(const StudyView& view, const StudyResult& swept);

/// A chart for each of the view's headlines: curves against one swept option, or heat maps over the first two.
std::vector<report::Chart> chart_sweep(const StudyView& view, const StudyResult& swept);

}  // namespace fewread::studies
