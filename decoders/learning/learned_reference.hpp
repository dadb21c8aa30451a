#pragma once

#include <optional>

#include "core/packed_matrix.hpp"
#include "core/reference.hpp"
#include "decoders/learned_chip.hpp"

namespace fewread::decoders {

/// The weights that a model's devices add up to, behind its wires.
Matrix weights_of(const CellModel& cells);

/// A reference under the smooth fields of a learned chip.
class LearnedReference final : public Reference {
 public:
  /// `inner` must outlive it.
  LearnedReference(const Reference& inner, const LearnedChip& chip);

  Shape shape() const override { return inner_.shape(); }
  float top() const override { return inner_.top(); }
  Matrix expected(Direction direction, const Matrix& probes) const override;
  const CellModel& cells() const override { return change_ ? cells_ : inner_.cells(); }
  float spread() const override { return inner_.spread(); }
  bool measured() const override { return inner_.measured(); }

 private:
  const Reference& inner_;
  std::optional<PackedMatrix> change_;
  CellModel cells_;
};

/// Reads as a chip without the learned errors of its instrument would have given them: lost reads are left out, probes
/// are the ones that reached the cells, and the channels' errors are taken out. `reference` is the one without fields.
Readings calibrated(const Readings& readings, const Reference& reference, const LearnedChip& chip);

}  // namespace fewread::decoders
