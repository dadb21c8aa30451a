#include "studies/infer/inference.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "sim/tile.hpp"

namespace fewread::studies {

Inference infer(const DeployedNetwork& deployed, const chip::Chip& chip, std::uint64_t seed, int repeats) {
  const auto& resnet = dynamic_cast<const Resnet&>(deployed.network());
  std::vector<Acting> weights;
  for (const DeployedTile& tile : deployed.tiles()) {
    const Stream devices = Stream(seed).child("infer").child(weights.size());
    weights.push_back({tile.targets});
    if (chip.holds_weights_exactly()) continue;
    const auto blueprint = std::make_shared<chip::Blueprint>(tile.targets, chip);
    weights.back().weights = sim::Tile(blueprint, devices, {.age = chip.age}).inference_weights(true);
  }
  const nn::Network network = resnet.acting_as(deployed.layers_of(weights));
  const nn::Engine& engine = resnet.engine(0);
  const nn::Circuit circuit = resnet.spec().converters.any() ? resnet.circuit(deployed, {}) : nn::Circuit();
  Inference done{.seconds = INFINITY, .device = engine.device()};
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    done.logits = circuit.empty() ? engine.logits(network) : engine.logits(network, circuit);
    done.seconds =
        std::min(done.seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  done.accuracy = engine.accuracy(done.logits);
  return done;
}

}  // namespace fewread::studies
