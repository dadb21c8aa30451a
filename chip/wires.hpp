// The wires between a controller and the cells.
#pragma once

#include <optional>
#include <span>

#include "core/packed_matrix.hpp"

namespace fewread::chip {

struct Wires {
  double ir_drop = 0;  ///< their resistance, as a multiple of AIHWKit's default
};

/// A cell that differs from the matrix that stands for its tile.
struct Change {
  Cell cell;
  float by = 0;
};

/// The outputs of these probes, with what the changes add to them.
Matrix with_changes(Matrix outputs, Direction direction, const Matrix& probes, std::span<const Change> changes);

/// Weights behind their wires.
class Crossbar {
 public:
  Crossbar(const Matrix& weights, float top, const Wires& wires);

  const PackedMatrix& weights() const { return weights_; }
  /// A row of outputs for each probe, after IR drop. The changes must be in different cells.
  Matrix multiply(Direction direction, const Matrix& probes, std::span<const Change> changes = {}) const;
  /// The weights that act in a forward product when every input is driven in full, as a dense probe drives them.
  Matrix effective_weights() const;
  /// The least share of a cell's current that IR drop leaves when every line is driven in full.
  float least_kept(Direction direction) const;

 private:
  PackedMatrix weights_;
  std::optional<PackedMatrix> magnitudes_;  ///< only with IR drop
  float load_per_weight_ = 0;
};

}  // namespace fewread::chip
