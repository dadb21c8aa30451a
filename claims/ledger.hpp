// The append-only ledger: one JSON object a line, each holding the hash of the one before, and a head file beside it.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fewread::claims {

struct LedgerEntry {
  int number = 0;  ///< its line, from 1
  std::string time;
  std::string kind;
  std::string payload;  ///< a JSON object
  std::string hash;     ///< of the entry, the hash of the one before included
  int format = 0;
  int own_number = 0;    ///< its line in the ledger that it was written to
  std::string previous;  ///< the hash of the entry before it there; empty for the first
  std::string joins;     ///< of a merge, the last hash of the other ledger
  bool joined = false;   ///< a merge brought it in
};

struct LedgerProblem {
  int entry = 0;  ///< the first bad one
  std::string message;
};

struct LedgerContents {
  std::vector<LedgerEntry> entries;  ///< the sound ones, up to the first problem
  std::optional<LedgerProblem> problem;
  std::vector<std::string> remarks;  ///< harmless traces of an interrupted write
};

/// Reads and checks the chain and the head. It never writes. A ledger that does not exist is empty.
LedgerContents read_ledger(const std::filesystem::path& path);

/// Its entries. Refuses a ledger that has a problem, naming it.
std::vector<LedgerEntry> read_sound_ledger(const std::filesystem::path& path);

/// Whether git has left a conflict in the ledger or its head.
bool has_conflict(const std::filesystem::path& path);

/// Holds the ledger's lock for as long as it lives, so that a decision and its entry are one step.
class LedgerWriter {
 public:
  /// Mends what an interrupted write left, and refuses a ledger that was tampered with.
  explicit LedgerWriter(const std::filesystem::path& path);
  LedgerWriter(const LedgerWriter&) = delete;
  LedgerWriter& operator=(const LedgerWriter&) = delete;
  ~LedgerWriter();

  const std::vector<LedgerEntry>& entries() const;
  /// What was mended, for the user.
  const std::vector<std::string>& repairs() const;

  /// Returns once the entry and the head are on disk.
  LedgerEntry append(const std::string& kind, const std::string& payload);
  /// Adds the entries of another sound ledger that this one lacks, and then a merge entry, all in one step. Returns how
  /// many it added, which is 0 where there is nothing new but merges.
  int merge(const std::vector<LedgerEntry>& other);
  /// Merges the two sides of a conflict of git's, once `check` has passed the result. Returns the same count.
  static int resolve_conflict(const std::filesystem::path& path,
                              const std::function<void(const std::vector<LedgerEntry>&)>& check);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fewread::claims
