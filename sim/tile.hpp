#pragma once

#include <memory>
#include <vector>

#include "sim/faults.hpp"
#include "sim/written_devices.hpp"

namespace fewread::sim {

/// The errors of the ADC behind each output. Each list is empty where the chip has no such error.
struct Channels {
  std::vector<float> gains;
  std::vector<float> offsets;  ///< in the units of the outputs
};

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
  void set_cell_noise(double noise);
  const Channels& channels(Direction direction) const { return channels_[direction]; }
  /// A tile for each of the blueprint's slices. If there are any, they hold the devices, and it is they that are read.
  const std::vector<Tile>& slices() const { return slices_; }
  /// The same devices and faults at another age or check.
  void set_moment(Moment moment);
  /// For long lives of few reads a check. The devices are then worked out only when their age has grown by 4%, or by
  /// 25% since a write, and 1/f noise is drawn for each output, as if different probes met independent noise.
  void fast_forward();

  /// The faults must be in different cells. A cell that is stuck already stays as it is.
  void stick(const std::vector<Fault>& faults);
  /// Puts a spare in a cell's place. The spare behaves as the healthy cell would, and may stick in its turn.
  void remap(Cell cell);
  /// The same for a row (sensed forward) or a column.
  void remap(Direction sensed, int line);
  /// Programs cells anew, as a Writer does. They take the draws of `stream`, and their drift starts again.
  void write(std::span<const Cell> cells, const Matrix& values, Stream stream);
  /// How often that was done.
  std::int64_t writes() const { return writes_; }

  /// The products at this check, with 1/f noise and IR drop, but no read noise and no converters.
  /// `earlier` is as in WiredArrays::multiply. The weights must not be sliced.
  Matrix multiply(Direction direction, const Matrix& probes, std::int64_t earlier = 0) const;
  /// The effective weights, faults included, without 1/f noise.
  Matrix weights() const;
  /// The same with this check's 1/f noise.
  Matrix seen_weights() const;
  /// What a network computes with: the weights behind the wires, the ADCs' gains and the outputs' scales, with this
  /// check's 1/f noise or without.
  Matrix inference_weights(bool as_seen) const;

 private:
  DeviceDraws devices(Stream stream) const {
    return {*blueprint_, stream, scenario_.kind == chip::Scenario::Kind::Temperature, field_, moment_, fast_};
  }
  Matrix device_weights(bool as_seen, std::vector<Matrix>* planes = nullptr, Matrix* squares = nullptr) const {
    return written_ ? written_->weights(as_seen, planes, squares) : devices(stream_).weights(as_seen, planes, squares);
  }
  const chip::Crossbar& healthy() const { return healthy_ ? *healthy_ : blueprint_->crossbar(); }
  chip::Crossbar wired_devices(bool as_seen, Matrix* squares = nullptr) const;
  void update_healthy();
  void add_flicker(Matrix& outputs, Direction direction, const Matrix& probes) const;
  void draw_channels();
  /// Those from `first` on, or only those in the cells that were just written.
  void update_faults(size_t first, bool only_written = false);
  void rewire();
  /// The weights that each slice's matrix adds up to.
  Matrix sum_of_slices(const auto& matrix_of) const;
  void remove_faults(const auto& matches);

  std::shared_ptr<const chip::Blueprint> blueprint_;
  Stream stream_;
  chip::Scenario scenario_;
  Matrix field_;
  chip::ReadNoise noise_ = blueprint_->chip().noise;
  Moment moment_;
  std::optional<WrittenDevices> written_;  ///< none until the first write
  std::int64_t writes_ = 0;
  bool fast_ = false;
  double worked_out_at_ = 0;  ///< the age
  /// Under fast_forward(), of each cell's 1/f noise, and their sums along each line.
  std::shared_ptr<const PackedMatrix> flicker_variances_;
  Both<Matrix> line_variances_;
  std::shared_ptr<chip::Crossbar> healthy_;  ///< as seen at this check; null where that is the blueprint's
  std::vector<Fault> faults_;
  std::vector<chip::Change> changes_;  ///< for each fault, from healthy(): a stuck device has no 1/f noise
  std::shared_ptr<const chip::WiredArrays> arrays_;  ///< with those changes, where the wires are solved
  Both<Channels> channels_;
  std::vector<Tile> slices_;
};

}  // namespace fewread::sim
