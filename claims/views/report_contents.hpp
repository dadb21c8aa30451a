// What a report shows, read from stored files and checked. Nothing here runs a study or writes.
#pragma once

#include <optional>

#include "claims/audit.hpp"
#include "claims/certificates.hpp"
#include "claims/views/stored_run.hpp"

namespace fewread::claims {

struct ReportedRun {
  FinishedRun run;
  std::filesystem::path folder;
  std::string problem;              ///< why it does not verify; empty if it does
  std::optional<StoredRun> stored;  ///< for the counted run and named replications, if they verify
};

struct ReportedClaim {
  Claim claim;
  std::string remarks;            ///< as `ledger show` has them
  std::vector<ReportedRun> runs;  ///< go with claim.runs
  std::string problem;            ///< of its registration

  bool verifies() const;
};

/// A run that no ledger vouches for.
struct LooseRun {
  std::string name;  ///< as it was given
  StoredRun stored;
  bool holds_claim = false;
};

struct ReportContents {
  std::filesystem::path ledger;
  std::filesystem::path runs;
  bool whole_ledger = false;
  bool brief = false;          ///< the ledger has too many claims for a page to hold their tables and figures
  std::optional<Audit> audit;  ///< where the ledger was needed
  Claims all_claims;
  std::vector<ReportedClaim> claims;
  std::vector<LooseRun> loose;
  std::vector<FiledCertificate> certificates;  ///< of the whole ledger
  std::vector<std::string> problems;           ///< everything that does not verify
};

/// `names` are ids of claims and folders of runs; none stands for the whole ledger.
ReportContents gather_report(const Registry& registry, const std::vector<std::string>& names);

/// Every figure, by a file name that begins with its run's.
TextMap report_figures(const ReportContents& contents, bool titles);

}  // namespace fewread::claims
