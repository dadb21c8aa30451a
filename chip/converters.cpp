#include "chip/converters.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace fewread::chip {

TileRanges::TileRanges(const Converters& converters, const Inputs& inputs, const Crossbar& targets, float top,
                       Direction direction)
    : dac(Quantiser::of(converters.dac_bits, 1)) {
  if ((converters.adc_bits == 0 && converters.offset_spread == 0) || top == 0) return;
  full_scale = static_cast<float>(converters.adc_range * top);
  if (converters.adc_range == 0) {
    constexpr int kRangeProbes = 16;
    Matrix probes(kRangeProbes, targets.weights().shape().inputs(direction));
    Stream(0).child("ADC range").child(name_of(direction)).fill_signs(probes.values());
    full_scale = top;
    for (int p = 0; p < kRangeProbes; ++p) {
      const Matrix drives = inputs.split(probes.row(p), dac.step).drives;
      const Matrix outputs =
          targets.arrays() ? targets.multiply(direction, drives) : targets.weights().multiply(direction, drives);
      full_scale = std::max(full_scale, outputs.max_abs());
    }
  }
  adc = Quantiser::of(converters.adc_bits, full_scale);
}

Matrix TileRanges::applied(Matrix probes) const {
  if (dac.top > 0) std::ranges::transform(probes.values(), probes.values().begin(), dac);
  return probes;
}

}  // namespace fewread::chip
