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
  std::string study;      ///< empty for an outside experiment
  TextMap settings;       ///< every option that has a value, defaults included
  TextMap implied;        ///< what the study derived from them
  TextMap inputs;         ///< the SHA-256 of each file that the study reads, by its name
  TextMap decoders;       ///< the SHA-256 of the source of each Python decoder among the methods, by its name
  std::string nonce;      ///< random, so that nobody knows the entry's hash beforehand
  std::string timestamp;  ///< an RFC 3161 token for stamped_hash(), or empty
  std::string build;      ///< the version and the commit that registered it; empty in format 1

  bool outside() const { return study.empty(); }
  /// Covers everything above, and the whole ledger before the entry.
  std::string stamped_hash(const std::string& previous_hash) const;
};

/// The payload of a "start" entry.
struct RunStart {
  std::string id;
  int replication = 0;  ///< the claim's finished runs before this one
  std::string seed;     ///< as text, since JSON readers round large integers
  std::string nonce;    ///< drawn when the run first starts, so that nobody knows the seed before; empty in format 1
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

  std::string build() const { return version + " " + commit; }
};

std::string payload_of(const Registration& registration);
std::string payload_of(const RunStart& start);
std::string payload_of(const RunRecord& record);

struct FinishedRun {
  int entry = 0;
  std::string time;
  std::uint64_t seed = 0;
  RunRecord record;
  int start = 0;  ///< the line of its "start" entry
  int replication = 0;
};

struct UnfinishedRun {
  LedgerEntry entry;
  RunStart start;
};

struct Claim {
  LedgerEntry entry;
  Registration registration;
  /// Where another clone registered the very same claim before a merge.
  std::vector<std::pair<LedgerEntry, Registration>> twins;
  std::string superseded_by;
  std::vector<UnfinishedRun> unfinished;
  /// The first is the counted one. Where several clones each made a first run, that is the least favourable of them.
  std::vector<FinishedRun> runs;

  /// The next run's, with its seed. One that was abandoned starts again as it was.
  RunStart next_start(const std::string& fresh_nonce) const;
  /// The counted run's verdict, or "NOT RUN" or "UNFINISHED".
  std::string standing() const;
};

/// The name of a run's folder.
std::string folder_of(const std::string& id, const LedgerEntry& start);

struct Claims {
  std::vector<Claim> all;
  std::multimap<std::string, size_t> places;  ///< by id. Two clones may have given one id to different claims
  std::optional<LedgerProblem> problem;       ///< the first entry that breaks the rules; reading stops there

  /// With several of that id, the one with this text, or else the first.
  const Claim* find(const std::string& id, const std::string& text = "") const;
};

/// Entries of other kinds are passed over.
Claims claims_in(const std::vector<LedgerEntry>& entries);

/// The same, refusing entries that break the rules.
Claims sound_claims_in(const std::vector<LedgerEntry>& entries);

/// Refuses a ledger that is missing, empty or broken.
Claims read_claims(const std::filesystem::path& ledger);

}  // namespace fewread::claims
