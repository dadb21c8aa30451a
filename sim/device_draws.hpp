#pragma once

#include <vector>

#include "chip/blueprint.hpp"
#include "sim/flicker.hpp"

namespace fewread::sim {

/// The healthy devices of one tile at one moment. A device's draws depend on its place and the stream alone, so
/// they are the same at every age and none is stored.
class DeviceDraws {
 public:
  /// The blueprint and the scenario's field must outlive this. A `thermal` field is one of temperature. With
  /// `unit_flicker`, every device's 1/f noise is one standard deviation.
  DeviceDraws(const chip::Blueprint& blueprint, Stream stream, bool thermal, const Matrix& field, Moment moment,
              bool unit_flicker = false);

  /// Of some devices: what they were programmed to, in uS, their standard normal draws, and their share of the
  /// temperature's rise.
  struct Batch {
    chip::DeviceLaw::In targets, z_programming, z_drift, z_flicker, rise;
  };

  const chip::Blueprint& blueprint() const { return blueprint_; }
  double age() const { return age_; }
  /// Of the temperature; empty for none.
  std::span<const float> rise() const { return thermal_ ? field_.values() : std::span<const float>(); }
  /// The draws of device `index` of `plane` for each cell of a row. A span that is empty is left out.
  void draw(int plane, int index, int row, std::span<float> z_programming, std::span<float> z_drift,
            std::span<float> z_flicker) const;
  /// Works out devices that were programmed this many seconds ago.
  void settle(const Batch& batch, double age);
  /// The two together, for devices as the blueprint has them.
  void compute(int plane, int index, int row);
  /// The values that those devices hold, in the units of the weights.
  std::span<const float> held() const { return held_; }
  /// The same with this check's 1/f noise.
  std::span<const float> seen() const { return devices_.flicker ? seen_ : held_; }

  /// Every cell, from held() or from seen().
  /// `planes`, if given, receives the mean value of each plane's devices, and `squares` the sum over each cell's
  /// devices of their part of its 1/f noise, squared.
  Matrix weights(bool as_seen, std::vector<Matrix>* planes = nullptr, Matrix* squares = nullptr);

 private:
  void to_weights(std::span<float> conductances, std::span<const float> rise) const;

  const chip::Blueprint& blueprint_;
  const chip::Devices& devices_;
  Stream programming_stream_;
  Stream drift_stream_;
  std::optional<Flicker> flicker_;
  const Matrix& field_;
  bool thermal_;
  double age_;
  float gain_at_full_rise_;  ///< less 1
  std::vector<float> z_programming_;
  std::vector<float> z_drift_;
  std::vector<float> z_flicker_;
  std::vector<float> programmed_;
  std::vector<float> held_;
  std::vector<float> seen_;
};

/// sums += (scale (a - b))^2.
inline void add_squared_differences(std::span<float> sums, float scale, std::span<const float> a,
                                    std::span<const float> b) {
  for (size_t n = 0; n < sums.size(); ++n) sums[n] += scale * scale * (a[n] - b[n]) * (a[n] - b[n]);
}

}  // namespace fewread::sim
