#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace fewread::chip {

/// A mid-tread converter with 2^bits - 1 levels from -limit to +limit, for probes and for inference alike. By default
/// there is none.
struct Quantiser {
  float limit = 0;
  float step = 0;
  float top = 0;  ///< the highest level's number; 0 where there is no converter

  /// No converter for 0 bits. With a limit of 0 every level is 0.
  static Quantiser of(int bits, float limit) {
    if (bits == 0) return {};
    const auto top = static_cast<float>((1 << (bits - 1)) - 1);
    return {limit, limit > 0 ? limit / top : 1, top};
  }

  /// Dividing by `top` first makes the last level equal the limit exactly, which is how a decoder tells a clipped
  /// output.
  FEWREAD_HOST_DEVICE float operator()(float value) const {
    if (top == 0) return value;
    const float level = rintf(value / step);
    return (level < -top ? -top : level > top ? top : level) / top * limit;
  }
};

}  // namespace fewread::chip
