#pragma once

#include <string>
#include <string_view>

#include "report/layout.hpp"
#include "studies/harness/study.hpp"
#include "studies/locate/localization.hpp"

namespace fewread::studies {

/// What --out stores: the map as the summary, and the extra tables "outcome", "faults" and, if it is known, "truth".
StudyResult localization_tables(const Localization& result);

std::string format_localization(const Localization& result, std::string_view format);

/// The fault map as SVG.
std::string draw_localization(const Localization& result);

/// The same from the stored tables.
report::Layout lay_out_localization(const StudyResult& stored);
std::string draw_localization(const StudyResult& stored, bool with_title = true);

}  // namespace fewread::studies
