#pragma once

#include <memory>
#include <mutex>

#include "chip/circuit.hpp"
#include "core/packed_matrix.hpp"

namespace fewread::chip {

/// A cell that differs from the matrix that stands for its tile.
struct Change {
  Cell cell;
  float by = 0;
  int plane = 0;  ///< of the device that causes it
};

/// A tile's arrays behind wires that are solved as circuits: one in offset encoding, whose offset is subtracted
/// digitally, and two for pairs. Values are in the units of the weights. Threads may share it.
class WiredArrays {
 public:
  struct Wiring {
    float zero = 0;          ///< the conductance of a device whose value is 0
    Both<float> segments;    ///< as in Circuit
    bool much_read = false;  ///< so that the effective matrix is worth its cost from the first product
  };

  /// `planes` hold the devices' values.
  WiredArrays(std::vector<Matrix> planes, Wiring wiring) : planes_(std::move(planes)), wiring_(wiring) {}
  /// The same tile with changes in different cells.
  WiredArrays(std::shared_ptr<const WiredArrays> healthy, std::vector<Change> changes);

  /// Solves for each probe, until that would have cost as much as the effective matrix, and then uses that. The two
  /// differ in rounding, so the choice rests on the caller's own count of `earlier` products, and on nobody else's.
  Matrix multiply(Direction direction, const Matrix& probes, std::int64_t earlier = 0) const;
  /// The matrix that the tile acts as.
  const PackedMatrix& effective() const;
  /// Circuit::reach of each plane.
  std::vector<Both<Matrix>> reach() const;

 private:
  const WiredArrays& base() const { return healthy_ ? *healthy_ : *this; }
  Shape shape() const { return base().planes_[0].shape(); }
  int narrower() const { return std::min(shape().rows, shape().cols); }
  /// The effective matrix comes from that of the healthy tile, at one solve for each change.
  bool updates() const { return healthy_ && healthy_->wiring_.much_read && 2 * std::ssize(changes_) < narrower(); }
  const std::vector<Circuit>& circuits() const;
  Matrix solve(Direction direction, const Matrix& probes) const;

  std::vector<Matrix> planes_;  ///< empty where there is a healthy tile
  Wiring wiring_;
  std::shared_ptr<const WiredArrays> healthy_;
  std::vector<Change> changes_;
  mutable std::once_flag factored_;
  mutable std::vector<Circuit> circuits_;
  mutable std::once_flag solved_;
  mutable std::unique_ptr<const PackedMatrix> effective_;
};

}  // namespace fewread::chip
