// The wires between a controller and the cells.
#pragma once

#include <cmath>
#include <optional>
#include <span>

#include "chip/wired_arrays.hpp"

namespace fewread::chip {

struct Wires {
  double ir_drop = 0;  ///< for the approximation: their resistance, as a multiple of AIHWKit's default
  Both<double> ohms;   ///< for the exact solve: of one segment, on the lines that are sensed in each direction

  bool solved() const { return ohms.forward > 0 || ohms.transposed > 0; }
};

/// The outputs of these probes, with what the changes add to them.
Matrix with_changes(Matrix outputs, Direction direction, const Matrix& probes, std::span<const Change> changes);

/// Weights behind their wires.
class Crossbar {
 public:
  /// `arrays` hold the same weights, where the wires are solved.
  Crossbar(const Matrix& weights, float top, const Wires& wires, std::shared_ptr<const WiredArrays> arrays = {});

  const PackedMatrix& weights() const { return weights_; }
  const std::shared_ptr<const WiredArrays>& arrays() const { return arrays_; }
  /// Not for a crossbar with arrays().
  void set(Cell cell, float weight) {
    weights_.set(cell, weight);
    if (magnitudes_) magnitudes_->set(cell, std::abs(weight));
  }
  /// A row of outputs for each probe, after IR drop. The changes must be in different cells. With arrays(), make a
  /// changed copy of those instead.
  Matrix multiply(Direction direction, const Matrix& probes, std::span<const Change> changes = {}) const;
  /// The weights that act in a forward product when every input is driven in full, as a dense probe drives them.
  Matrix effective_weights() const;
  /// The least share of a cell's current that IR drop leaves when every line is driven in full.
  float least_kept(Direction direction) const;

 private:
  PackedMatrix weights_;
  std::shared_ptr<const WiredArrays> arrays_;
  std::optional<PackedMatrix> magnitudes_;  ///< only with IR drop
  float load_per_weight_ = 0;
};

}  // namespace fewread::chip
