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
  bool certificates = false;            ///< whether any are filed in it
  Claims claims;                        ///< as far as they could be read
  std::optional<LedgerProblem> broken;  ///< where that reading stopped
  std::vector<std::string> strays;      ///< for each folder of a claim's run that no entry accounts for, a sentence

  bool sound() const { return !problem && strays.empty(); }
};

/// In the folder of runs, it names those that a merge has copied and may not yet have entered.
inline constexpr const char* kMergingFile = ".merging";

/// Refuses a run whose files have changed, or whose tables do not give its grade.
void check_run(const std::filesystem::path& runs, const Claim& claim, const RunRecord& record);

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
