// One run of a study outside the ledger.
#pragma once

#include <exception>
#include <filesystem>
#include <optional>

#include "studies/harness/study.hpp"

namespace fewread::studies {

struct RunRequest {
  std::uint64_t seed = 0;
  int threads = 0;                           ///< of each rank; 0 for one on each core
  std::optional<std::filesystem::path> out;  ///< gets tables and figures; an interrupted run resumes from there
  bool overwrite = false;
  TextMap decoders;  ///< the source's hash of each method that the caller wrote, by its name
  std::function<void(const std::string&)> tell;
};

struct StudyRun {
  StudyResult result;
  std::exception_ptr unsaved;  ///< why `out` could not be written; a full disk must lose no result
};

StudyRun run_and_save(const Study& study, const Settings& settings, const RunRequest& request);

/// The name of an option whose input is a pipe or a device, and so can be read only once.
std::optional<std::string> piped_input(const Options& options, const Settings& settings);

}  // namespace fewread::studies
