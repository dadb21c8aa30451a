#include "chip/wires.hpp"

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"

namespace fewread::chip {
namespace {

/// The conductance of the wire between two cells (0.35 ohm) over that of a full cell (5 uS), as in AIHWKit.
constexpr double kWireOverCell = 571428.57;

Matrix product(const PackedMatrix& weights, Direction direction, const Matrix& probes,
               std::span<const Change> changes) {
  return with_changes(weights.multiply(direction, probes), direction, probes, changes);
}

Matrix magnitudes_of(Matrix matrix) {
  for (float& value : matrix.values()) value = std::abs(value);
  return matrix;
}

/// The cubic passes 1 near a = 3, where a cell would lose more than its whole current.
float share_lost(float a) { return std::min(1.0F, a * (0.5F + a * (0.05F * a - 0.2F))); }

/// The share of the loss that input j of `length` suffers.
float exposure(int j, float length) {
  const float nearness = 1 - static_cast<float>(j) / length;
  return 1 - nearness * nearness;
}

}  // namespace

Matrix with_changes(Matrix outputs, Direction direction, const Matrix& probes, std::span<const Change> changes) {
  for (int p = 0; p < probes.rows(); ++p) {
    for (const Change& change : changes)
      outputs(p, change.cell.output(direction)) += change.by * probes(p, change.cell.input(direction));
  }
  return outputs;
}

Crossbar::Crossbar(const Matrix& weights, float top, const Wires& wires, std::shared_ptr<const WiredArrays> arrays)
    : weights_(weights), arrays_(std::move(arrays)) {
  if (wires.ir_drop == 0 || top == 0) return;
  magnitudes_.emplace(magnitudes_of(weights));
  load_per_weight_ = static_cast<float>(wires.ir_drop / (kWireOverCell * top));
}

Matrix Crossbar::multiply(Direction direction, const Matrix& probes, std::span<const Change> changes) const {
  if (arrays_) return arrays_->multiply(direction, probes);
  Matrix outputs = product(weights_, direction, probes, changes);
  if (!magnitudes_) return outputs;

  // A sensed line passes every driven line, so its length is the number of inputs in this direction.
  const auto length = static_cast<float>(probes.cols());
  Matrix far = probes;
  for (int p = 0; p < far.rows(); ++p) {
    for (int j = 0; j < far.cols(); ++j) far(p, j) *= exposure(j, length);
  }
  std::vector<Change> in_magnitude(changes.begin(), changes.end());
  for (Change& change : in_magnitude)
    change.by = std::abs(weights_[change.cell] + change.by) - std::abs(weights_[change.cell]);
  const Matrix exposed = product(weights_, direction, far, changes);
  const Matrix loads = product(*magnitudes_, direction, magnitudes_of(probes), in_magnitude);
  for (size_t i = 0; i < outputs.values().size(); ++i) {
    const float a = length * load_per_weight_ * loads.values()[i];
    outputs.values()[i] -= share_lost(a) * exposed.values()[i];
  }
  return outputs;
}

float Crossbar::least_kept(Direction direction) const {
  if (arrays_) {
    return std::ranges::min(
        each<float>(arrays_->reach(), [](const auto& plane) { return std::ranges::min(plane.forward.values()); }));
  }
  if (!magnitudes_) return 1;
  const int length = weights_.shape().inputs(direction);
  const float load = magnitudes_->multiply(direction, Matrix(1, length, 1)).max_abs();
  return 1 - share_lost(static_cast<float>(length) * load_per_weight_ * load);
}

Matrix Crossbar::effective_weights() const {
  Matrix effective = weights_.unpacked();
  if (!magnitudes_) return effective;
  const auto length = static_cast<float>(effective.cols());
  const Matrix loads = magnitudes_->multiply(Direction::Forward, Matrix(1, effective.cols(), 1));
  for (int i = 0; i < effective.rows(); ++i) {
    const float lost = share_lost(length * load_per_weight_ * loads(0, i));
    for (int j = 0; j < effective.cols(); ++j) effective(i, j) *= 1 - lost * exposure(j, length);
  }
  return effective;
}

}  // namespace fewread::chip
