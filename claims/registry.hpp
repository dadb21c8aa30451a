// Registering a claim and running it.
#pragma once

#include <filesystem>
#include <functional>

#include "claims/claims.hpp"
#include "claims/metrics_files.hpp"
#include "studies/harness/study.hpp"

namespace fewread::claims {

/// A ledger with its run folders, and the studies that claims may name.
struct Registry {
  std::filesystem::path ledger;
  std::filesystem::path runs;
  std::vector<studies::Study> studies;
  std::function<void(const std::string&)> tell;  ///< receives repairs and warnings
  TextMap decoders;  ///< the source's hash of each method of those studies that the caller wrote, by its name
  TextMap sources;   ///< and that source

  /// Refuses an unknown name, beginning with `where`.
  const studies::Study& study(const std::string& name, const std::string& where) const;
};

/// Checks a criteria file against its study, and writes nothing.
Registration check_claim(const Registry& registry, const std::filesystem::path& file);

struct Registered {
  LedgerEntry entry;
  std::string id;
  bool fresh = true;  ///< false if the ledger already held this very claim
};

/// `timestamp_url`, if not empty, names an RFC 3161 authority.
Registered register_claim(const Registry& registry, const std::filesystem::path& file,
                          const std::string& timestamp_url);

struct ClaimRun {
  Registration registration;
  FinishedRun run;
  studies::StudyResult result;
  std::string counted_verdict;        ///< empty if this is the counted run
  std::vector<std::string> cautions;  ///< on the claim, with its family
};

/// Logs the start, runs the study as it was registered, writes the run's folder and appends the verdict.
ClaimRun run_claim(const Registry& registry, const std::filesystem::path& file, studies::Executor& executor);

/// The same for the tables of an outside experiment, whose files are stored too.
ClaimRun submit_results(const Registry& registry, const std::filesystem::path& file, const MetricsFiles& tables);

/// Git would change the line ends of the ledger and the runs at a checkout, and with them their hashes.
void keep_line_ends(const Registry& registry);

/// The `study` in the run.json of a submission.
inline constexpr const char* kSubmitted = "submitted";

/// A registered study, ready to run. Refuses if its inputs, its decoders or what this build derives from its settings
/// have changed.
struct FrozenStudy {
  FrozenStudy(const Registry& registry, const Registration& registration);

  const studies::Study* study;
  Settings settings;
  studies::StudyLayout layout;
};

/// Grades the registered text.
Grade grade_registered(const Registration& registration, const Metrics& metrics);

}  // namespace fewread::claims
