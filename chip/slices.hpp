// A tile whose weights are cut into slices, from the tiles of its slices.
#pragma once

#include <memory>
#include <mutex>

#include "chip/chip.hpp"
#include "core/reference.hpp"

namespace fewread::chip {

/// The Reference of each slice, from the most significant.
using SliceModels = std::vector<std::shared_ptr<const Reference>>;

/// Adds one slice's outputs, shifted to its place, to those of the weights. With the first comes the constant that
/// puts a weight of 0 on a level.
void add_slice(Matrix& sum, const Matrix& outputs, int slice, const Matrix& probes, const Chip& chip, float top);
/// The part of a transposed probe of stacked slices that drives one of them. A forward probe drives them all.
Matrix probes_of_slice(Direction direction, const Matrix& probes, int slice, Shape of_slice);
/// Takes in the next slice's outputs: forward beside those before it, and transposed added to them.
void stack_slice(Matrix& stacked, const Matrix& outputs, Direction direction);

/// For a controller that sees only the shifted sum.
class SummedSlices final : public Reference {
 public:
  SummedSlices(SliceModels slices, Chip chip) : slices_(std::move(slices)), chip_(std::move(chip)) {}

  Shape shape() const override { return slices_[0]->shape(); }
  float top() const override { return slices_[0]->top(); }
  Matrix expected(Direction direction, const Matrix& probes) const override;
  const CellModel& cells() const override;
  float spread() const override;

 private:
  SliceModels slices_;
  Chip chip_;
  mutable std::once_flag modelled_;
  mutable CellModel cells_;
};

/// For one that sees each slice's outputs: a taller tile, with the rows of one slice below those of the last. A fault
/// is then as large in the least slice as in the greatest.
class StackedSlices final : public Reference {
 public:
  explicit StackedSlices(SliceModels slices) : slices_(std::move(slices)) {}

  Shape shape() const override {
    return {static_cast<int>(slices_.size()) * slices_[0]->shape().rows, slices_[0]->shape().cols};
  }
  float top() const override { return slices_[0]->top(); }
  Matrix expected(Direction direction, const Matrix& probes) const override;
  const CellModel& cells() const override;
  float spread() const override;

 private:
  SliceModels slices_;
  mutable std::once_flag modelled_;
  mutable CellModel cells_;
};

}  // namespace fewread::chip
