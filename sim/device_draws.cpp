#include "sim/device_draws.hpp"

#include <cmath>

#include "core/vector_math.hpp"

namespace fewread::sim {

DeviceDraws::DeviceDraws(const chip::Blueprint& blueprint, Stream stream, bool thermal, const Matrix& field,
                         Moment moment, bool unit_flicker)
    : blueprint_(blueprint),
      devices_(blueprint.chip().devices),
      programming_stream_(stream.child("programming")),
      drift_stream_(stream.child("drift")),
      field_(field),
      thermal_(thermal),
      age_(moment.age),
      // A tile is programmed at the reference temperature, and warms up afterwards.
      gain_at_full_rise_(thermal && age_ > 0 ? static_cast<float>(devices_.law->warming.gain_at_full_rise) : 0),
      z_programming_(blueprint.shape().cols),
      z_drift_(z_programming_),
      z_flicker_(devices_.flicker ? z_programming_.size() : 0) {
  if (devices_.flicker && !unit_flicker) flicker_.emplace(stream.child("flicker"), moment, devices_.flicker_memory);
}

void DeviceDraws::to_weights(std::span<float> conductances, std::span<const float> rise) const {
  const float low = blueprint_.lowest_value();
  const float g_min = devices_.law->g_min;
  const float slope = blueprint_.weight_per_conductance();
  for (float& value : conductances) value = low + (value - g_min) * slope;
  const float gain = gain_at_full_rise_;
  if (gain == 0) return;
  for (size_t j = 0; j < conductances.size(); ++j) conductances[j] *= 1 + gain * rise[j];
}

void DeviceDraws::draw(int plane, int index, int row, std::span<float> z_programming, std::span<float> z_drift,
                       std::span<float> z_flicker) const {
  const int place = (index * 2 + plane) * blueprint_.shape().rows + row;
  if (!z_programming.empty()) programming_stream_.child(place).fill_normal(z_programming);
  if (!flicker_) std::ranges::fill(z_flicker, 1);
  if (flicker_ && !z_flicker.empty()) flicker_->fill(place, z_flicker);
  if (z_drift.empty()) return;
  drift_stream_.child(place).fill_normal(z_drift);
  if (!field_.empty() && !thermal_) add_scaled(z_drift, 1, field_.row(row));
}

void DeviceDraws::settle(const Batch& batch, double age) {
  for (std::vector<float>* values : {&programmed_, &held_, &seen_}) values->resize(batch.targets.size());
  devices_.hold(batch.targets, batch.z_programming, batch.z_drift,
                thermal_ ? age * devices_.law->warming.acceleration : age, programmed_, held_);
  if (devices_.flicker) {
    devices_.law->flicker(programmed_, age, seen_);
    for (size_t j = 0; j < seen_.size(); ++j) seen_[j] = std::max(held_[j] * (1 + seen_[j] * batch.z_flicker[j]), 0.0F);
    to_weights(seen_, batch.rise);
  }
  to_weights(held_, batch.rise);
}

void DeviceDraws::compute(int plane, int index, int row) {
  const auto only_if = [](bool needed, std::span<float> z) { return z.first(needed ? z.size() : 0); };
  draw(plane, index, row, only_if(devices_.programming_error || devices_.drift_by(age_), z_programming_),
       only_if(devices_.drift_by(age_), z_drift_), z_flicker_);
  settle({blueprint_.targets(plane).row(row), z_programming_, z_drift_, z_flicker_,
          thermal_ ? field_.row(row) : std::span<const float>()},
         age_);
}

Matrix DeviceDraws::weights(bool as_seen, std::vector<Matrix>* planes, Matrix* squares) {
  const chip::CellLayout& layout = blueprint_.layout();
  Matrix cells(blueprint_.shape());
  if (planes != nullptr) planes->assign(layout.planes(), cells);
  for (int row = 0; row < cells.rows(); ++row) {
    for (int plane = 0; plane < layout.planes(); ++plane) {
      for (int index = 0; index < layout.devices; ++index) {
        compute(plane, index, row);
        if (squares != nullptr) add_squared_differences(squares->row(row), layout.scale(plane, index), seen(), held());
        add_scaled(cells.row(row), layout.scale(plane, index), as_seen ? seen() : held());
        if (planes != nullptr) add_scaled((*planes)[plane].row(row), layout.scale(0, index), as_seen ? seen() : held());
      }
    }
  }
  return cells;
}

}  // namespace fewread::sim
