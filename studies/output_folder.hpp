// What --out may replace.
#pragma once

#include <filesystem>
#include <optional>

#include "core/options.hpp"

namespace fewread {

Option overwrite_option();

/// The files that the settings' Input options name.
std::vector<std::filesystem::path> input_files(const Settings& settings);

/// Refuses a folder that holds another kind of result than `kind` gives, or a claim's counted run, unless the settings
/// have --overwrite.
void refuse_other_result(const std::filesystem::path& folder, std::string_view kind, const Settings& settings);

/// A value of the folder's run.json, such as "study" or "settings/seed"; nothing where it has none.
std::optional<std::string> described_in(const std::filesystem::path& folder, const std::string& key);

}  // namespace fewread
