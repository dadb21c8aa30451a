// A folder that a run wrote, read back.
#pragma once

#include <filesystem>

#include "claims/claims.hpp"
#include "report/chart.hpp"
#include "report/layout.hpp"

namespace fewread::claims {

struct StoredRun {
  std::string study;  ///< or "locate"
  std::string seed;
  std::string version;
  std::string commit;  ///< empty outside the ledger
  std::string vector_level;
  TextMap settings;
  TextMap inputs;  ///< the SHA-256 of each file that it read, by name; empty outside the ledger
  studies::Study kind;
  studies::StudyResult result;
  report::Layout layout;
  std::vector<report::Chart> charts;
  std::string fault_map;  ///< the SVG of a locate run

  /// SVG figures by file name, as this version draws them.
  TextMap figures(bool titles) const;
};

/// Refuses a folder without the files of a finished run, and files that do not fit each other. `kinds` are the studies,
/// and one that holds the options of locate.
StoredRun read_stored_run(const std::filesystem::path& folder, const std::vector<studies::Study>& kinds);

struct RepeatCommand {
  std::string line;     ///< for a shell, without the options that have their default
  std::string refusal;  ///< why this build would not take it, such as a decoder that was written in Python
};

RepeatCommand repeat_command(const StoredRun& run);

}  // namespace fewread::claims
