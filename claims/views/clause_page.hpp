#pragma once

#include "claims/views/report_contents.hpp"
#include "report/page.hpp"

namespace fewread::claims {

/// For a verdict or a clause's status.
report::Html status_badge(const std::string& status);

/// The run's clauses as the ledger records them, with intervals where its tables were read.
report::Html clauses_of(const Registration& registration, const ReportedRun& run);

}  // namespace fewread::claims
