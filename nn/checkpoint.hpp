#pragma once

#include <filesystem>
#include <string>

#include "io/tensor.hpp"
#include "nn/network.hpp"

namespace fewread::nn {

/// The name in data/ of the checkpoint that comes with fewread.
inline constexpr const char* kBundledCheckpoint = "cifar10-seed1.safetensors";

/// A ResNet-9 of any widths and class count, from the tensors that scripts/train_resnet9.py saves. Refuses a missing,
/// misshapen or non-finite tensor by name; `source` begins each message.
Network resnet9_from(const io::TensorSet& contents, const std::string& source);

Network load_network(const std::filesystem::path& path);

}  // namespace fewread::nn
