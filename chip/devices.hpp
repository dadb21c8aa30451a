#pragma once

#include <memory>
#include <string>

#include "chip/device_law.hpp"

namespace fewread::chip {

class ForecastMemo;
std::shared_ptr<ForecastMemo> make_forecast_memo();

/// What a chip's cells are made of: a law, and which of its effects act, in this order.
struct Devices {
  std::shared_ptr<const DeviceLaw> law;  ///< null for ideal devices
  bool programming_error = true;
  bool drift = true;
  bool clamp = true;  ///< if the law does
  bool flicker = false;
  std::string own_file;  ///< with constants in place of the built-in ones; empty for none
  float g_min = 0;       ///< in uS: the law's range, or that of ideal devices, which only wires feel
  float g_max = 100;
  bool own_range = false;
  double flicker_memory = 0;  ///< the longest time over which 1/f noise is correlated; 0 if it is new at each check
  std::shared_ptr<ForecastMemo> forecasts = make_forecast_memo();  ///< that DeviceForecast has worked out

  bool change_with_time() const { return law && (drift || flicker); }
  /// Whether hold() uses `z_drift`.
  bool drift_by(double age) const { return drift && age > 0; }
  /// The conductances right after programming, and those that are held at an age, without 1/f noise. Refuses
  /// an age of which the law can say nothing.
  void hold(DeviceLaw::In targets, DeviceLaw::In z_programming, DeviceLaw::In z_drift, double age,
            DeviceLaw::Out programmed, DeviceLaw::Out held) const;
};

}  // namespace fewread::chip
