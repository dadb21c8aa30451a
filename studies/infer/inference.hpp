#pragma once

#include <string>

#include "studies/network/resnet.hpp"
#include "studies/setup/tile_setup.hpp"

namespace fewread::studies {

struct Inference {
  Matrix logits;        ///< images x classes
  double accuracy = 0;  ///< in percent
  double seconds = 0;   ///< of the fastest repeat, with the engine's preparation of the weights
  std::string device;
};

/// Programs the network onto the chip, lets that reach its age, and classifies the first slice of images.
Inference infer(const DeployedNetwork& deployed, const chip::Chip& chip, std::uint64_t seed, int repeats);

}  // namespace fewread::studies
