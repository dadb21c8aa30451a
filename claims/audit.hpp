// What a sceptic can do with a ledger. Nothing here writes.
#pragma once

#include "claims/registry.hpp"

namespace fewread::claims {

struct Audit {
  int entries = 0;
  int regraded = 0;
  std::string head;  ///< the last entry's hash
  std::optional<LedgerProblem> problem;
  std::vector<std::string> remarks;
};

/// Checks the chain, the timestamps and the run folders, and grades each run again from its stored text and tables.
Audit verify_ledger(const Registry& registry, const std::optional<std::filesystem::path>& authorities);

struct Reproduction {
  std::string outcome;  ///< identical, same-verdict or different
  std::string verdict;
  std::string vector_level;
  std::vector<std::string> changed_methods;  ///< those of the run that this release has revised since
};

/// Runs the study again with the run's seed, at its vector level if this processor has it.
Reproduction reproduce_run(const Registry& registry, const Claim& claim, const FinishedRun& run,
                           studies::Executor& executor);

}  // namespace fewread::claims
