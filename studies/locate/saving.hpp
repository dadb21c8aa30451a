// What `locate --out` writes, and what it may replace.
#pragma once

#include <filesystem>
#include <vector>

#include "studies/locate/localization.hpp"

namespace fewread::studies {

/// The folder that a check is saved in.
struct CheckFolder {
  /// Refuses a folder in which the check would replace one of its inputs or, without `overwrite`, another kind of
  /// result. Unless the check decodes recorded reads, it also refuses one that holds measured reads.
  void check_before() const;
  /// Refuses, without `overwrite`, to write these over other probes or outputs in a folder that holds measured reads.
  void refuse_to_replace_reads(const Readings& readings) const;
  /// Writes the reads, the reference and the map, and removes the files of an earlier check.
  void save(const Localization& result, TextMap description) const;

  std::filesystem::path folder;
  bool overwrite = false;
  bool recorded = false;        ///< the check decodes recorded reads
  std::string reference;        ///< the check's own source of weights; empty on a simulated tile
  std::string previous;         ///< the folder of the last check; empty for none
  std::string commissioned;     ///< the same of the commissioning
  std::string kind = "locate";  ///< the verb
};

}  // namespace fewread::studies
