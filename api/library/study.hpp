// The studies of the command, with your own methods beside the built-in ones.
#pragma once

#include "api/library/method.hpp"
#include "core/table.hpp"
#include "io/table_text.hpp"

namespace fewread {
inline namespace v1 {

struct StudyTables {
  Table summary;                        ///< what the command prints with --format csv
  Table instances;                      ///< a row for each trial
  std::map<std::string, Table> extras;  ///< further tables, such as the calibration runs
  std::vector<std::string> notes;       ///< sentences that a reader of the numbers needs
};

/// Runs "table", "budget", "drift" or "loop" with that verb's flags, and seed, threads and out. The flag `methods` may
/// name those of `own`, whose decoders are called from several threads at once.
StudyTables run_study(const std::string& name, const Flags& flags = {}, const std::vector<Method>& own = {});

}  // namespace v1
}  // namespace fewread
