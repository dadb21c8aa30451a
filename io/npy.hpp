// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/tensor.hpp"

namespace fewread::io {

/// Writes row-major `values` as little-endian float32.
void write_npy(const std::filesystem::path& path, const std::vector<std::int64_t>& shape,
               std::span<const float> values);

/// The bytes begin as those of an npy file do.
bool is_npy(std::string_view bytes);

/// From the bytes of `file`, row-major and converted to float. Values are not checked for being finite.
Tensor parse_npy(std::string_view bytes, const std::string& file);

}  // namespace fewread::io
