// What a user names as an input: FILE, or FILE:NAME for one tensor, variable or sheet of it.
#pragma once

#include <filesystem>
#include <string>

namespace fewread::io {

/// The file that `FILE` or `FILE:NAME` refers to.
std::filesystem::path file_of(const std::string& source);

/// Empty where there is no NAME.
std::string name_in(const std::string& source);

/// Text from the bytes of the source's file: its own, or a workbook's sheet as CSV.
std::string delimited_text(std::string bytes, const std::string& source);

/// The same from the file. Refuses what read_file does.
std::string read_delimited_text(const std::string& source, size_t limit_bytes);

}  // namespace fewread::io
