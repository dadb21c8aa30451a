#pragma once

#include <filesystem>
#include <map>
#include <string>

#include <optional>
#include "studies/harness/study.hpp"

namespace fewread::studies {

/// What is needed to repeat a run: the study, its resolved options, the seed, the version and the vector level.
TextMap describe_run(const std::string& study, const Options& options, const Settings& settings, std::uint64_t seed);

/// Makes the folder, and writes summary.csv, a CSV for each extra table, results.h5 with every table, and
/// run.json with the description, where a slash in a key makes a nested object.
void write_result_files(const std::filesystem::path& folder, const StudyResult& result, const TextMap& description);

/// Refuses a folder whose run.json names another format than this release writes. It need not have that file.
void refuse_other_run_format(const std::filesystem::path& folder);

/// The tables in a run's folder.
StudyResult stored_result(const std::filesystem::path& folder);

/// Refuses a folder that holds another kind of result than `kind` gives, or a claim's counted run.
void refuse_other_result(const std::filesystem::path& folder, std::string_view kind);

/// A value of the folder's run.json, such as "study" or "settings/seed"; nothing where it has none.
std::optional<std::string> described_in(const std::filesystem::path& folder, const std::string& key);

}  // namespace fewread::studies
