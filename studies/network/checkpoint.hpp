#pragma once

#include <memory>

#include "studies/network/network.hpp"

namespace fewread::studies {

/// Of a source of --weights that is a safetensors file, or an index of such files, as a whole. It is 0 for any other.
size_t count_tensors(const std::string& source);
/// Whether it also has the layers of the built-in network.
bool is_resnet9(const std::string& source);

/// The matrices of such a checkpoint, with no score. Each is read when it is asked for. `analog` is a regular
/// expression for the names of those that go on tiles. Without one, that is all but those named as embeddings or as a
/// last layer.
std::shared_ptr<const Network> read_checkpoint(const std::string& source, const std::string& analog);

}  // namespace fewread::studies
