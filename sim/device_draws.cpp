#include "sim/device_draws.hpp"

#include <cmath>

#include "core/vector_math.hpp"

namespace fewread::sim {

DeviceDraws::DeviceDraws(const chip::Blueprint& blueprint, Stream stream, bool thermal, const Matrix& field,
                         Moment moment)
    : blueprint_(blueprint),
      devices_(blueprint.chip().devices),
      programming_stream_(stream.child("programming")),
      drift_stream_(stream.child("drift")),
      flicker_stream_(stream.child("flicker").child(moment.check)),
      field_(field),
      thermal_(thermal),
      age_(moment.age),
      // A tile is programmed at the reference temperature, and warms up afterwards.
      gain_at_full_rise_(thermal && age_ > 0 ? static_cast<float>(devices_.law->warming.gain_at_full_rise) : 0),
      z_programming_(blueprint.shape().cols),
      z_(z_programming_),
      programmed_(z_),
      held_(z_),
      seen_(z_) {}

void DeviceDraws::to_weights(std::span<float> conductances, int row) const {
  const float low = blueprint_.lowest_value();
  const float g_min = devices_.law->g_min;
  const float slope = blueprint_.weight_per_conductance();
  for (float& value : conductances) value = low + (value - g_min) * slope;
  const float gain = gain_at_full_rise_;
  if (gain == 0) return;
  const std::span<const float> rise = field_.row(row);
  for (size_t j = 0; j < conductances.size(); ++j) conductances[j] *= 1 + gain * rise[j];
}

void DeviceDraws::compute(int plane, int index, int row) {
  const int place = (index * 2 + plane) * blueprint_.shape().rows + row;
  if (devices_.programming_error || devices_.drift_by(age_))
    programming_stream_.child(place).fill_normal(z_programming_);
  if (devices_.drift_by(age_)) {
    drift_stream_.child(place).fill_normal(z_);
    if (!field_.empty() && !thermal_) add_scaled(z_, 1, field_.row(row));
  }
  devices_.hold(blueprint_.targets(plane).row(row), z_programming_, z_,
                thermal_ ? age_ * devices_.law->warming.acceleration : age_, programmed_, held_);
  if (devices_.flicker) {
    devices_.law->flicker(programmed_, age_, seen_);
    flicker_stream_.child(place).fill_normal(z_);
    for (size_t j = 0; j < seen_.size(); ++j) seen_[j] = std::max(held_[j] * (1 + seen_[j] * z_[j]), 0.0F);
    to_weights(seen_, row);
  }
  to_weights(held_, row);
}

Matrix DeviceDraws::weights(bool as_seen, std::vector<Matrix>* planes) {
  const chip::CellLayout& layout = blueprint_.layout();
  Matrix cells(blueprint_.shape());
  if (planes != nullptr) planes->assign(layout.planes(), cells);
  for (int row = 0; row < cells.rows(); ++row) {
    for (int plane = 0; plane < layout.planes(); ++plane) {
      for (int index = 0; index < layout.devices; ++index) {
        compute(plane, index, row);
        add_scaled(cells.row(row), layout.scale(plane, index), as_seen ? seen() : held());
        if (planes != nullptr) add_scaled((*planes)[plane].row(row), layout.scale(0, index), as_seen ? seen() : held());
      }
    }
  }
  return cells;
}

}  // namespace fewread::sim
