#pragma once

#include <memory>
#include <vector>

#include "sim/device_draws.hpp"
#include "sim/faults.hpp"

namespace fewread::sim {

/// One physical tile: the truth. Decoders see it only through a SimulatedReader. A copy has the same devices.
class Tile {
 public:
  /// `stream` draws the devices and the scenario's field. The scenario is the chip's, unless another is given.
  explicit Tile(std::shared_ptr<const chip::Blueprint> blueprint, Stream stream = Stream(0), Moment moment = {},
                std::optional<chip::Scenario> scenario = {});

  const chip::Blueprint& blueprint() const { return *blueprint_; }
  /// Each deviation is from what the cell would hold at this moment if healthy, without 1/f noise.
  const std::vector<Fault>& faults() const { return faults_; }

  Moment moment() const { return moment_; }
  /// The chip's, unless a study's grid has set another.
  const chip::ReadNoise& noise() const { return noise_; }
  void set_cell_noise(double noise) { noise_.cell = noise; }
  /// The same devices and faults at another age or check.
  void set_moment(Moment moment);

  /// The faults must be in different cells. A cell that is stuck already stays as it is.
  void stick(const std::vector<Fault>& faults);
  /// Puts a spare in a cell's place. The spare behaves as the healthy cell would, and may stick in its turn.
  void remap(Cell cell);
  /// The same for a row (sensed forward) or a column.
  void remap(Direction sensed, int line);

  /// The products at this check, with 1/f noise and IR drop, but no read noise and no converters.
  Matrix multiply(Direction direction, const Matrix& probes) const;
  /// The effective weights, faults included, without 1/f noise.
  Matrix weights() const;
  /// The same with this check's 1/f noise.
  Matrix seen_weights() const;
  /// What a network computes with: the weights behind the wires, with this check's 1/f noise or without.
  Matrix inference_weights(bool as_seen) const;

 private:
  DeviceDraws devices() const {
    return {*blueprint_, stream_, scenario_.kind == chip::Scenario::Kind::Temperature, field_, moment_};
  }
  const chip::Crossbar& healthy() const { return healthy_ ? *healthy_ : blueprint_->crossbar(); }
  void update_faults(size_t first);
  void remove_faults(const auto& matches);

  std::shared_ptr<const chip::Blueprint> blueprint_;
  Stream stream_;
  chip::Scenario scenario_;
  Matrix field_;
  chip::ReadNoise noise_ = blueprint_->chip().noise;
  Moment moment_;
  std::shared_ptr<const chip::Crossbar> healthy_;  ///< as seen at this check; null for ideal cells
  std::vector<Fault> faults_;
  std::vector<chip::Change> changes_;  ///< for each fault, from healthy(): a stuck device has no 1/f noise
};

}  // namespace fewread::sim
