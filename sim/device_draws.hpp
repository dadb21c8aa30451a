#pragma once

#include <vector>

#include "chip/blueprint.hpp"
#include "core/random.hpp"

namespace fewread::sim {

struct Moment {
  double age = 0;          ///< seconds since programming
  std::int64_t check = 0;  ///< each check number has 1/f noise of its own
};

/// The healthy devices of one tile at one moment. A device's draws depend on its place and the stream alone, so
/// they are the same at every age and none is stored.
class DeviceDraws {
 public:
  /// The blueprint and the scenario's field must outlive this. A `thermal` field is one of temperature.
  DeviceDraws(const chip::Blueprint& blueprint, Stream stream, bool thermal, const Matrix& field, Moment moment);

  /// Works out device `index` of `plane` for each cell of a row.
  void compute(int plane, int index, int row);
  /// The values that those devices hold, in the units of the weights.
  std::span<const float> held() const { return held_; }
  /// The same with this check's 1/f noise.
  std::span<const float> seen() const { return devices_.flicker ? seen_ : held_; }

  /// Every cell, from held() or from seen().
  /// `planes`, if given, receives the mean value of each plane's devices.
  Matrix weights(bool as_seen, std::vector<Matrix>* planes = nullptr);

 private:
  void to_weights(std::span<float> conductances, int row) const;

  const chip::Blueprint& blueprint_;
  const chip::Devices& devices_;
  Stream programming_stream_;
  Stream drift_stream_;
  Stream flicker_stream_;
  const Matrix& field_;
  bool thermal_;
  double age_;
  float gain_at_full_rise_;  ///< less 1
  std::vector<float> z_programming_;
  std::vector<float> z_;
  std::vector<float> programmed_;
  std::vector<float> held_;
  std::vector<float> seen_;
};

}  // namespace fewread::sim
