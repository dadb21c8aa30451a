#pragma once

#include <string>
#include <string_view>

#include "claims/claims.hpp"

namespace fewread::claims {

/// A row for each claim, superseded ones included.
Table claim_table(const Claims& claims);

/// "3 PASS, 1 KILL, 0 INCONCLUSIVE, 0 not run", over the counted runs.
std::string tally(const Claims& claims);

/// The tally and the claims; "csv" and "json" give claim_table alone.
std::string format_ledger(const Claims& claims, std::string_view format);

}  // namespace fewread::claims
