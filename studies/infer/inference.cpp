#include "studies/infer/inference.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "sim/tile.hpp"

namespace fewread::studies {

Inference infer(const DeployedNetwork& deployed, const chip::Chip& chip, std::uint64_t seed, int repeats) {
  std::vector<Matrix> weights;
  for (const DeployedTile& tile : deployed.tiles()) {
    const Stream devices = Stream(seed).child("infer").child(weights.size());
    weights.push_back(tile.targets);
    if (chip.holds_weights_exactly()) continue;
    const auto blueprint = std::make_shared<chip::Blueprint>(tile.targets, chip);
    weights.back() = sim::Tile(blueprint, devices, {.age = chip.age}).inference_weights(true);
  }
  const nn::Network network = deployed.effective(weights);
  const nn::Engine& engine = deployed.engine(deployed.slice(0));
  const nn::Circuit circuit = deployed.spec().converters.any() ? deployed.circuit({}) : nn::Circuit();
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
