#include "studies/loop/chipset.hpp"

#include <algorithm>
#include <cmath>

namespace fewread::studies {

Chipset::Chipset(const LoopPlan& plan, std::uint64_t seed)
    : plan_(plan),
      root_(Stream(seed).child("loop")),
      slots_(plan.weights ? plan.weights->origins(Split::Evaluation).size() : 0),
      unknown_inputs_(plan.weights ? plan.weights->shape().cols : 0, {}),
      even_harms_(plan.weights ? plan.weights->shape().rows : 0, 1) {}

TileDesign Chipset::design(int tile) const {
  if (!plan_.weights) {
    const DeployedNetwork& network = *plan_.network;
    return {plan_.setup.blueprints(network.tiles()[tile].targets),
            [&network, tile]() -> const drift::TileInputs& { return network.inputs(tile).for_drift(); },
            network.stakes(tile)};
  }
  const WeightSource& weights = *plan_.weights;
  const size_t index = tile % slots_.size();
  Slot& slot = slots_[index];
  std::call_once(slot.made, [&] {
    slot.blueprints = plan_.setup.blueprints(weights, Split::Evaluation, index, root_.child("weights"));
  });
  return {slot.blueprints,
          [this]() -> const drift::TileInputs& { return unknown_inputs_.for_drift(); },
          {[this]() -> const repair::InputMetric& { return unknown_inputs_.metric(); },
           [this] { return std::span(even_harms_); }}};
}

void Chipset::prepare(const Policy& policy) const {
  if (!plan_.network) return;
  if (policy.repairs.rebalance || policy.repairs.feedback || policy.correction != nullptr) plan_.network->inputs(0);
  if (!policy.repairs.patch && !policy.spends_by_harm) return;
  plan_.network->inputs(0);
  plan_.network->output_harms(0);
}

/// r reads miss the faults below a size that goes with 1 / sqrt(r), and deviations are about evenly spread. So the harm
/// that is left goes with h r^(-3/2), and for a given sum of reads it is least where r goes with h^(2/5).
double Chipset::read_factor(int tile) const {
  static constexpr double kLeastFactor = 0.5;
  static constexpr double kMostFactor = 2;
  std::call_once(shared_out_, [this] {
    std::vector<double> wishes;
    for (int t = 0; t < plan_.simulated_tiles; ++t)
      wishes.push_back(std::pow(plan_.network->harm(t, plan_.setup.believed.layout.scales_outputs) + 1e-30, 0.4));
    double scale = 1 / mean(wishes);
    for (int round = 0; round < 50; ++round) {
      read_factors_ =
          each<double>(wishes, [&](double wish) { return std::clamp(scale * wish, kLeastFactor, kMostFactor); });
      scale /= mean(read_factors_);
    }
  });
  return read_factors_[tile];
}

}  // namespace fewread::studies
