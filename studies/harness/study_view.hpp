// Shows a study's result, or a sweep of it.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "report/chart.hpp"
#include "report/layout.hpp"
#include "studies/harness/study.hpp"

namespace fewread::studies {

/// The study's own tables, without its notes.
report::Layout lay_out_study(const StudyView& view, const StudyResult& result);
std::vector<report::Chart> chart_study(const StudyView& view, const StudyResult& result);

/// "csv" and "json" give the summary table. The other formats give the study's layout, and its notes.
std::string format_study(const StudyView& view, const StudyResult& result, std::string_view format);

/// SVG figures by file name.
TextMap draw_study(const StudyView& view, const StudyResult& result);

}  // namespace fewread::studies
