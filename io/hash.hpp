#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fewread::io {

/// 64 lower-case hexadecimal digits.
std::string sha256(std::string_view bytes);

/// Of a file's bytes as they are stored, so it equals what sha256sum prints.
std::string sha256_of_file(const std::filesystem::path& path);

}  // namespace fewread::io
