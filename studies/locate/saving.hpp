// What `locate --out` may replace.
#pragma once

#include <filesystem>

#include "core/options.hpp"
#include "core/reader.hpp"

namespace fewread {

/// The files that a check writes beside its reads, apart from reference.npy. It removes those that it does not write.
const std::vector<std::string>& files_of_check();

/// The files of --previous, and of the options that name inputs.
std::vector<std::filesystem::path> inputs_of_check(const Settings& settings);

/// Refuses a folder in which a check would replace one of its inputs or, without --overwrite, another kind of result.
/// Unless the check decodes recorded reads, it also refuses one that holds measured reads.
void refuse_folder_for_check(const std::filesystem::path& folder, const Settings& settings, bool recorded);

/// Refuses, without --overwrite, to write these over other probes or outputs in a folder that holds measured reads.
void refuse_to_replace_reads(const std::filesystem::path& folder, const Readings& readings, const Settings& settings);

}  // namespace fewread
