// The part of a report for one claim or one run.
#pragma once

#include "claims/views/report_contents.hpp"
#include "report/page.hpp"

namespace fewread::claims {

/// The counted verdict, and a warning if anything behind it does not verify.
report::Html standing_badges(const ReportedClaim& claim);
report::Html loose_badge(const LooseRun& run);

std::string anchor_of(const ReportedClaim& claim);

/// A line for `fewread` with these words, on the report's ledger and runs.
report::Html ledger_command(const ReportContents& contents, std::vector<std::string> words);

report::Html claim_section(const ReportContents& contents, const ReportedClaim& reported);
report::Html loose_section(const LooseRun& run, const std::string& anchor);

}  // namespace fewread::claims
