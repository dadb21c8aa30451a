// The bytes of a ledger and its head, as docs/topics/ledger-format.md gives them. For this folder's sources only.
#pragma once

#include <array>
#include <string_view>

#include "claims/ledger.hpp"

namespace fewread::claims {

inline constexpr size_t kLargestLedgerBytes = size_t{1} << 30;

/// LEDGER.head, beside the file itself if `ledger` is a link.
std::filesystem::path head_path(const std::filesystem::path& ledger);

/// The head that covers all of `entries`.
std::string head_text(const std::vector<LedgerEntry>& entries);

/// Adds an entry to `entries`, and returns its line with the line end.
std::string chain_entry(std::vector<LedgerEntry>& entries, const std::string& kind, const std::string& payload);

/// The same for the entries of `other` that are new, and a merge entry after them.
std::string chain_merge(std::vector<LedgerEntry>& entries, const std::vector<LedgerEntry>& other);

/// With its line end.
std::string line_of(const LedgerEntry& entry);

/// The two ledgers that git has mixed in one file, by the two heads that it has mixed in the other. With a merge of the
/// two already among the lines, the first holds it. Refuses a damaged line, and one that is of neither.
std::array<std::vector<LedgerEntry>, 2> sides_of_conflict(std::string_view lines, std::string_view heads);

bool holds_conflict(std::string_view text);

/// An absent value is a missing file.
struct LedgerFiles {
  std::optional<std::string> head;
  std::optional<std::string> lines;
  std::optional<std::string> later_head;  ///< read after the lines; a running writer may have moved it on

  bool operator==(const LedgerFiles&) const = default;
};

struct LedgerScan {
  LedgerContents contents;
  size_t sound_bytes = 0;
  size_t torn_bytes = 0;
  bool head_behind = false;  ///< by one whole entry, or one whole merge
};

LedgerScan scan_ledger(const LedgerFiles& files);

}  // namespace fewread::claims
