// The bytes of a ledger and its head, as docs/topics/ledger-format.md gives them. For this folder's sources only.
#pragma once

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
  bool head_behind = false;  ///< by one whole entry
};

LedgerScan scan_ledger(const LedgerFiles& files);

}  // namespace fewread::claims
