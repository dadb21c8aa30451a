// The append-only ledger: one JSON object a line, each holding the hash of the one before, and a head file beside it.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fewread::claims {

struct LedgerEntry {
  int number = 0;  ///< from 1; also its line
  std::string time;
  std::string kind;
  std::string payload;  ///< a JSON object
  std::string hash;     ///< of the entry, the hash of the one before included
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

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fewread::claims
