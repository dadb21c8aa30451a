#pragma once

#include <string>

#include "claims/views/report_contents.hpp"

namespace fewread::claims {

/// The whole HTML document: the verdicts and what verifies, then a section for each claim and run.
std::string report_page(const ReportContents& contents);

}  // namespace fewread::claims
