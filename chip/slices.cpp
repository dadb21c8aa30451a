#include "chip/slices.hpp"

#include <cmath>

#include "core/vector_math.hpp"

namespace fewread::chip {

void add_slice(Matrix& sum, const Matrix& outputs, int slice, const Matrix& probes, const Chip& chip, float top) {
  if (slice == 0) {
    sum = Matrix(outputs.shape());
    const Quantiser dac = Quantiser::of(chip.converters.dac_bits, 1);
    for (int p = 0; p < probes.rows(); ++p) {
      float drive = 0;
      for (const float entry : probes.row(p)) drive += dac(entry);
      std::ranges::fill(sum.row(p), chip.layout.slice_bias() * top * drive);
    }
  }
  add_scaled(sum.values(), chip.layout.slice_scale(slice), outputs.values());
}

Matrix probes_of_slice(Direction direction, const Matrix& probes, int slice, Shape of_slice) {
  return direction == Direction::Forward ? probes
                                         : probes.block({0, slice * of_slice.rows}, {probes.rows(), of_slice.rows});
}

void stack_slice(Matrix& stacked, const Matrix& outputs, Direction direction) {
  if (stacked.cols() == 0) {
    stacked = outputs;
  } else if (direction == Direction::Transposed) {
    stacked += outputs;
  } else {
    Matrix wider(outputs.rows(), stacked.cols() + outputs.cols());
    for (int p = 0; p < outputs.rows(); ++p)
      std::ranges::copy(outputs.row(p), std::ranges::copy(stacked.row(p), wider.row(p).begin()).out);
    stacked = std::move(wider);
  }
}

Matrix SummedSlices::expected(Direction direction, const Matrix& probes) const {
  Matrix sum;
  for (int slice = 0; slice < std::ssize(slices_); ++slice)
    add_slice(sum, slices_[slice]->expected(direction, probes), slice, probes, chip_, top());
  return sum;
}

const CellModel& SummedSlices::cells() const {
  std::call_once(modelled_, [this] {
    cells_.bias = chip_.layout.slice_bias() * top();
    for (int slice = 0; slice < std::ssize(slices_); ++slice) {
      const CellModel& own = slices_[slice]->cells();
      const float scale = chip_.layout.slice_scale(slice);
      for (const StuckMode& mode : own.modes) {
        cells_.modes.push_back({static_cast<int>(cells_.planes.size()) + mode.plane, scale * mode.scale, mode.rail,
                                mode.share / static_cast<float>(slices_.size())});
      }
      for (int plane = 0; plane < std::ssize(own.planes); ++plane) cells_.counts.push_back(scale * own.count(plane));
      std::ranges::copy(own.planes, std::back_inserter(cells_.planes));
      std::ranges::copy(own.reach, std::back_inserter(cells_.reach));
    }
  });
  return cells_;
}

float SummedSlices::spread() const {
  float spread = 0;
  for (int slice = 0; slice < std::ssize(slices_); ++slice)
    spread = std::hypot(spread, chip_.layout.slice_scale(slice) * slices_[slice]->spread());
  return spread;
}

Matrix StackedSlices::expected(Direction direction, const Matrix& probes) const {
  Matrix stacked;
  for (int slice = 0; slice < std::ssize(slices_); ++slice) {
    const Reference& own = *slices_[slice];
    stack_slice(stacked, own.expected(direction, probes_of_slice(direction, probes, slice, own.shape())), direction);
  }
  return stacked;
}

const CellModel& StackedSlices::cells() const {
  std::call_once(modelled_, [this] {
    cells_ = slices_[0]->cells();
    for (const auto part : {&CellModel::planes, &CellModel::reach}) {
      for (size_t plane = 0; plane < (cells_.*part).size(); ++plane) {
        Both<Matrix>& all = (cells_.*part)[plane];
        for (size_t slice = 1; slice < slices_.size(); ++slice)
          all.forward.append((slices_[slice]->cells().*part)[plane].forward);
        all.transposed = all.forward.transposed();
      }
    }
  });
  return cells_;
}

float StackedSlices::spread() const {
  float spread = 0;
  for (const auto& slice : slices_) spread = std::hypot(spread, slice->spread());
  return spread / std::sqrt(static_cast<float>(slices_.size()));
}

}  // namespace fewread::chip
