#pragma once

#include "claims/registry.hpp"

namespace fewread::claims {

struct Merged {
  int entries = 0;  ///< that came from the other side
  int runs = 0;     ///< whose folders were copied
};

/// Joins another ledger and its runs to the registry's. Refuses, with nothing changed, unless both verify.
Merged merge_ledgers(const Registry& registry, const std::filesystem::path& other,
                     const std::filesystem::path& other_runs);

/// The same for the two sides of a conflict that git has left in the registry's ledger. Git has brought the runs.
Merged merge_conflict(const Registry& registry);

}  // namespace fewread::claims
