#include "chip/blueprint.hpp"

#include "chip/slices.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {

Blueprint::Blueprint(const Matrix& given, Chip of_chip, Use use)
    : top_(use.top.value_or(given.max_abs())), chip_(std::move(of_chip)) {
  Matrix scaled;
  if (layout().scales_outputs) {
    scaled = given;
    for (int row = 0; row < given.rows(); ++row) {
      const float largest = max_abs(given.row(row));
      output_scales_.push_back(largest > 0 ? largest / top_ : 1);
      for (float& weight : scaled.row(row)) weight = largest > 0 ? weight / largest * top_ : 0;
    }
  }
  const Matrix& weights = scaled.empty() ? given : scaled;
  if (layout().sliced()) {
    cut_into_slices(weights, use.shared);
    return;
  }
  crossbar_ = std::make_unique<Crossbar>(
      wired(weights, chip_.wires.solved() ? layout().targets(weights) : std::vector<Matrix>(), use.shared));
  for (const Direction d : kDirections) converters_[d] = {chip_.converters, chip_.inputs, *crossbar_, top_, d};
  if (!chip_.devices.law) return;
  targets_ = layout().targets(weights);
  for (Matrix& conductances : targets_) {
    for (float& value : conductances.values()) value = conductance(value);
  }
}

void Blueprint::cut_into_slices(const Matrix& weights, bool shared) {
  Chip of_slice = chip_;
  of_slice.layout.slices = 1;
  of_slice.layout.cell_bits = 0;
  of_slice.layout.scales_outputs = of_slice.layout.separate_slices = false;
  std::vector<std::shared_ptr<Blueprint>> made;
  Matrix rounded(weights.shape(), layout().slice_bias() * top_);
  for (const Matrix& digits : layout().cut(weights, top_)) {
    add_scaled(rounded.values(), layout().slice_scale(static_cast<int>(made.size())), digits.values());
    made.push_back(std::make_shared<Blueprint>(digits, of_slice, Use{top_, shared}));
  }
  // All slices have the same ADCs, with the widest range that any needs.
  for (const Direction d : kDirections) {
    converters_[d] =
        std::ranges::max(made, {}, [&](const auto& slice) { return slice->converters_[d].full_scale; })->converters_[d];
    for (const auto& slice : made) slice->converters_[d] = converters_[d];
  }
  slices_.assign(made.begin(), made.end());
  sum_of_slices_ = std::make_unique<SummedSlices>(SliceModels(made.begin(), made.end()), chip_);
  crossbar_ = std::make_unique<Crossbar>(rounded, top_, Wires{});
}

Crossbar Blueprint::wired(const Matrix& weights, std::vector<Matrix> planes, bool shared) const {
  if (!chip_.wires.solved() || top_ == 0) return {weights, top_, chip_.wires};
  // Past this, a study's instances read less than an effective matrix costs.
  constexpr std::int64_t kMostCellsToKeep = std::int64_t{512} * 512;
  const Devices& devices = chip_.devices;
  const float lowest = layout().plain ? 0 : lowest_value();
  const double microsiemens = (devices.g_max - devices.g_min) / (top_ - lowest);  // for each unit of weight
  WiredArrays::Wiring wiring{.zero = static_cast<float>(devices.g_min / microsiemens) - lowest,
                             .much_read = shared && weights.shape().cells() <= kMostCellsToKeep};
  // The devices of a cell are in parallel, and a plane holds their mean.
  for (const Direction d : kDirections)
    wiring.segments[d] = static_cast<float>(chip_.wires.ohms[d] * 1e-6 * microsiemens * layout().devices);
  return {weights, top_, chip_.wires, std::make_shared<WiredArrays>(std::move(planes), wiring)};
}

OutputRange Blueprint::range(Direction direction, int separate_slices) const {
  OutputRange range = converters_[direction].known();
  const bool adds_slices =
      layout().sliced() && (separate_slices == 0 || (separate_slices > 1 && direction == Direction::Transposed));
  if (adds_slices || chip_.inputs.splits(shape().inputs(direction))) range.limit = OutputRange{}.limit;
  if (separate_slices == 0) range.step *= layout().slice_scale(0);
  return range;
}

Matrix Blueprint::expected(Direction direction, const Matrix& probes) const {
  if (sum_of_slices_) return sum_of_slices_->expected(direction, probes);
  return crossbar_->multiply(direction, driven(direction, probes));
}

const CellModel& Blueprint::cells() const {
  if (sum_of_slices_) return sum_of_slices_->cells();
  std::call_once(modelled_, [&] {
    cells_ = layout().model(layout().targets(weights().unpacked()), rails());
    if (crossbar_->arrays()) cells_.reach = crossbar_->arrays()->reach();
  });
  return cells_;
}

}  // namespace fewread::chip
