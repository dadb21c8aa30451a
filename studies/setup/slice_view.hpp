#pragma once

#include "chip/encoding.hpp"
#include "decoders/answer.hpp"

namespace fewread::studies {

/// How a check sees a tile. Where the controller has each slice's outputs, a method meets a chip::StackedSlices of
/// those slices in which a fault can be visible, and its map is then put in terms of the weights. Otherwise nothing
/// changes.
class SliceView {
 public:
  SliceView(const chip::CellLayout& layout, double visible);

  /// The slices that are stacked; 0 for a controller that sees the weights' outputs.
  int count() const { return count_; }
  Shape shape(Shape tile) const { return {tile.rows * std::max(count_, 1), tile.cols}; }
  /// The least deviation of a device that is visible in any of them.
  double visible() const { return count_ > 0 ? visible_ / layout_.slice_scale(0) : visible_; }

  /// Nothing for a fault that moves its weight too little. `stacked` is the Reference of the check.
  std::optional<Suspect> of_weights(Suspect suspect, const Reference& stacked) const;
  FaultMap of_weights(FaultMap map, const Reference& stacked) const;
  Answer of_weights(Answer answer, const Reference& stacked) const;

 private:
  std::vector<Suspect> of_weights(const std::vector<Suspect>& suspects, const Reference& stacked) const;

  chip::CellLayout layout_;
  double visible_;
  int count_ = 0;
};

}  // namespace fewread::studies
