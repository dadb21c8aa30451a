// The ledger read as claims: each registration with the runs that followed it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "claims/grading.hpp"
#include "claims/ledger.hpp"

namespace fewread::claims {

/// The payload of a "registration" entry.
struct Registration {
  std::string id;
  std::string claim;
  std::string supersedes;
  std::string replicates;
  std::string text;  ///< the criteria file, with LF line ends
  std::string text_sha256;
  std::string study;
  TextMap settings;       ///< every option that has a value, defaults included
  TextMap implied;        ///< what the study derived from them
  TextMap inputs;         ///< the SHA-256 of each file that the study reads, by its name
  TextMap decoders;       ///< the SHA-256 of the source of each Python decoder among the methods, by its name
  std::string nonce;      ///< random, so that nobody knows the entry's hash beforehand
  std::string timestamp;  ///< an RFC 3161 token for stamped_hash(), or empty

  /// Covers everything above, and the whole ledger before the entry.
  std::string stamped_hash(const std::string& previous_hash) const;
};

/// The payload of a "start" entry.
struct RunStart {
  std::string id;
  int replication = 0;  ///< the claim's finished runs before this one
  std::string seed;     ///< as text, since JSON readers round large integers
};

/// The payload of a "result" entry.
struct RunRecord {
  std::string id;
  int start = 0;  ///< the number of its "start" entry
  Grade grade;
  std::string folder;  ///< within the folder of runs
  TextMap files;       ///< the SHA-256 of each file in it
  std::vector<std::string> keys;
  std::vector<std::string> costs;
  std::string version;
  std::string commit;
  std::string vector_level;
  std::map<std::string, int> revisions;  ///< of the built-in methods that are past their first
};

std::string payload_of(const Registration& registration);
std::string payload_of(const RunStart& start);
std::string payload_of(const RunRecord& record);

struct FinishedRun {
  int entry = 0;
  std::string time;
  std::uint64_t seed = 0;
  RunRecord record;
};

struct Claim {
  LedgerEntry entry;
  std::string previous_hash;
  Registration registration;
  std::string superseded_by;
  std::map<int, std::uint64_t> unfinished;  ///< the seeds of starts without a result, by entry
  std::vector<FinishedRun> runs;            ///< the first is the counted one, and the rest are replications

  /// A run that is abandoned and started again gets the same seed.
  std::uint64_t seed(int replication) const;
  /// The counted run's verdict, or "NOT RUN" or "UNFINISHED".
  std::string standing() const;
};

struct Claims {
  std::vector<Claim> all;
  std::optional<LedgerProblem> problem;  ///< the first entry that breaks the rules; reading stops there

  const Claim* find(const std::string& id) const;
};

/// Entries of other kinds are passed over.
Claims claims_in(const std::vector<LedgerEntry>& entries);

/// The same, refusing entries that break the rules.
Claims sound_claims_in(const std::vector<LedgerEntry>& entries);

/// Refuses a ledger that is missing, empty or broken.
Claims read_claims(const std::filesystem::path& ledger);

}  // namespace fewread::claims
