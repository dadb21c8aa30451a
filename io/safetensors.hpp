#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "io/tensor.hpp"

namespace fewread::io {

inline constexpr size_t kLargestCheckpointBytes = size_t{2} << 30;

/// Every tensor, converted to float. Values are not checked for being finite.
TensorSet read_safetensors(const std::filesystem::path& path);

/// The bytes begin as those of a safetensors file do.
bool is_safetensors(std::string_view bytes);

/// One tensor from the bytes of `file`; see choose_tensor.
Tensor parse_safetensor(std::string_view bytes, const std::string& wanted, const std::string& file);

/// The same from an ordinary file of any size, of which only the header and that tensor are read.
Tensor read_safetensor(const std::filesystem::path& path, const std::string& wanted);

struct TensorPlace {
  std::filesystem::path file;
  std::vector<std::int64_t> shape;
};

/// Every tensor of an ordinary file, or of all the files that an index lists. Only headers are read.
std::map<std::string, TensorPlace> list_safetensors(const std::filesystem::path& path);

/// A checkpoint of several files lists them in NAME.safetensors.index.json.
bool is_shard_index(const std::filesystem::path& path);

struct Shard {
  std::filesystem::path file;
  std::string tensor;
};

Shard find_shard(const std::filesystem::path& index, const std::string& wanted);

}  // namespace fewread::io
