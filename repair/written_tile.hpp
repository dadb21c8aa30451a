#pragma once

#include <map>

#include "chip/device_forecast.hpp"
#include "chip/drift_model.hpp"
#include "core/writer.hpp"
#include "repair/cell_code.hpp"
#include "repair/day_one.hpp"

namespace fewread::repair {

/// A controller's record of one tile: what it wrote to each device and when, and which devices it knows to be stuck.
/// Times are the tile's ages, in seconds, as the controller believes them.
class WrittenTile {
 public:
  /// A tile that was programmed to its blueprint at time 0.
  explicit WrittenTile(std::shared_ptr<const chip::Blueprint> believed);

  const chip::Blueprint& blueprint() const { return *believed_; }
  const CellCode& code() const { return code_; }
  double now() const { return now_; }
  void set_time(double now) { now_ = now; }

  const StuckDevices& stuck() const { return stuck_; }
  const StuckMode& stuck(Cell cell) const { return is_stuck_[shape_.place(cell)] ? stuck_.at(cell) : kHealthy; }
  /// kHealthy takes the cell off the list.
  void set_stuck(Cell cell, const StuckMode& mode);

  /// Through the Writer, as which `values` are.
  void write(Writer& writer, std::span<const Cell> cells, const Matrix& values);
  double age(Cell cell) const { return now_ - written_at_[shape_.place(cell)]; }

  /// What the device law does to this tile's healthy devices within an age, as a straight line.
  Affine drift(double age) const;
  /// The variance of a device in the middle of its range at an age, over its value squared.
  float relative_variance(double age) const;
  /// What each plane's healthy devices are expected to hold, this much later.
  PlaneValues expected(Cell cell, double later = 0) const;
  /// What the cell is expected to hold, its stuck device included.
  float expected_weight(Cell cell, double later = 0) const { return code_.weight(expected(cell, later), stuck(cell)); }
  /// For a Reference of one slice's array.
  chip::DriftModel::Forecast forecast(int slice) const;

 private:
  const chip::Blueprint& array() const { return believed_->slices().empty() ? *believed_ : *believed_->slices()[0]; }
  const chip::DeviceForecast& law_at(double age) const;
  float mean(const chip::DeviceForecast& law, float value) const;
  float variance(const chip::DeviceForecast& law, float value) const;

  std::shared_ptr<const chip::Blueprint> believed_;
  Shape shape_;
  CellCode code_;
  std::vector<Matrix> values_;  ///< by plane
  std::vector<float> usual_values_;
  std::vector<double> written_at_;
  StuckDevices stuck_;
  std::vector<bool> is_stuck_;
  double now_ = 0;
  mutable std::map<double, chip::DeviceForecast> laws_;
  mutable std::map<const chip::DeviceForecast*, Affine> drifts_;
};

}  // namespace fewread::repair
