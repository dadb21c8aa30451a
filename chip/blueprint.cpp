#include "chip/blueprint.hpp"

namespace fewread::chip {

Blueprint::Blueprint(const Matrix& weights, Chip of_chip)
    : top_(weights.max_abs()), chip_(std::move(of_chip)), crossbar_(wired(weights)) {
  for (const Direction d : kDirections) converters_[d] = {chip_.converters, crossbar_.weights(), top_, d};
  if (!chip_.devices.law) return;
  const float low = lowest_value();
  const float g_min = law().g_min;
  const float per_weight = top_ > 0 ? 1 / weight_per_conductance() : 0;
  targets_ = layout().targets(weights);
  for (Matrix& conductances : targets_) {
    for (float& value : conductances.values()) value = g_min + (value - low) * per_weight;
  }
}

const CellModel& Blueprint::cells() const {
  std::call_once(modelled_, [&] { cells_ = layout().model(layout().targets(weights().unpacked()), rails()); });
  return cells_;
}

}  // namespace fewread::chip
