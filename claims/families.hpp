// Registering a claim again with a little changed is another draw of its verdict, so such claims are shown together.
#pragma once

#include "claims/claims.hpp"

namespace fewread::claims {

/// For each claim, its family with every verdict, in words; empty for a claim that stands alone. A family has one study
/// with the same settings apart from sizes, and deciding clauses that differ only in their thresholds.
std::vector<std::string> families_of(const Claims& claims);

/// What a reader of this claim's verdict must know beside its family: a rival first run, another build, an outside
/// table.
std::vector<std::string> cautions_on(const Claim& claim, const Claims& claims);

}  // namespace fewread::claims
