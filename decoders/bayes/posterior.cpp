#include "decoders/bayes/posterior.hpp"

#include <cmath>

namespace fewread::decoders {
namespace {

RailDeviations on_rail(const Prior& prior, const StuckMode& mode) {
  const float top = prior.reference->top();
  return {mode.scale * mode.rail / top - std::abs(mode.scale) * prior.shift, -mode.scale * prior.gain / top};
}

}  // namespace

float Prior::deviation(const StuckMode& mode, Cell cell) const {
  const CellModel& model = reference->cells();
  const RailDeviations rail = on_rail(*this, mode);
  return (rail.offset + rail.slope * model.planes[mode.plane].forward[cell]) * model.reach_at(mode.plane, cell);
}

RailDeviations Prior::deviations(const StuckMode& mode, Line line, std::vector<float>& scratch) const {
  const CellModel& model = reference->cells();
  RailDeviations rail = on_rail(*this, mode);
  rail.values = model.planes[mode.plane][line.sensed].row(line.index);
  if (model.reach.empty()) return rail;
  const std::span<const float> reach = model.reach[mode.plane][line.sensed].row(line.index);
  scratch.resize(reach.size());
  for (size_t j = 0; j < reach.size(); ++j) scratch[j] = (rail.offset + rail.slope * rail.values[j]) * reach[j];
  return {0, 1, scratch};
}

float Prior::visible_on(Line line) const {
  const CellModel& model = reference->cells();
  const int middle = reference->shape().inputs(line.sensed) / 2;
  return visible * model.reach_at(0, Cell::at(line.sensed, line.index, middle));
}

float largest_deviation(const Reference& reference) {
  float largest = 2;
  for (const StuckMode& mode : reference.cells().modes)
    largest = std::max(largest, std::abs(mode.scale) * (std::abs(mode.rail) / reference.top() + 1));
  return largest;
}

}  // namespace fewread::decoders
