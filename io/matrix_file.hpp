#pragma once

#include <filesystem>
#include <string>

#include "core/matrix.hpp"

namespace fewread {

/// A matrix of finite numbers from text, xlsx, npy, npz, .mat, safetensors or HDF5; `FILE:NAME` picks one of several.
/// A vector is one row, and a tensor of higher rank, such as a convolution, is flattened to its first axis by the rest.
Matrix read_matrix(const std::string& source);

/// The same where the caller knows the number of rows or columns (0: not known). In text with one too many, a first
/// row or column that counts 0, 1, 2 ... is then a header or an index. The caller still checks the result's shape.
Matrix read_matrix(const std::string& source, Shape expected);

/// The source's own file, or for the index of a sharded checkpoint, the shard.
std::filesystem::path file_with_values(const std::string& source);

/// As npy where the path ends in .npy, and otherwise as CSV that reads back to the same values.
void write_matrix(const std::filesystem::path& path, const Matrix& matrix);

}  // namespace fewread
