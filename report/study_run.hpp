// One run of a study outside the ledger, for the command and for Python.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "studies/study.hpp"

namespace fewread {

struct RunRequest {
  std::uint64_t seed = 0;
  int threads = 0;                           ///< of each rank; 0 for one on each core
  std::optional<std::filesystem::path> out;  ///< gets tables and figures; an interrupted run resumes from there
  std::function<void(const std::string&)> tell;
  std::function<void(const StudyResult&)> show;  ///< optional; called first, so that a full disk loses no result
};

/// Shares the work with the other ranks, if start_ranks() found any. With `out`, the settings must declare
/// --overwrite.
StudyResult run_study(const Study& study, const Settings& settings, const RunRequest& request);

}  // namespace fewread
