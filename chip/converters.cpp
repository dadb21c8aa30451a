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

void quantise(std::span<float> values, Quantiser converter) {
  if (converter.top == 0) return;
  // Adding and taking away 1.5 * 2^23 rounds as rintf does, and unlike it runs in any processor's vector instructions.
  constexpr float kRounder = 0x1.8p23F;
  const auto [limit, step, top] = converter;
  if (top > kRounder / 4) {
    std::ranges::transform(values, values.begin(), converter);
    return;
  }
  for (float& value : values) value = std::max(value / step, -top);
  for (float& value : values) value = std::min(value, top);
  for (float& value : values) value = (value + kRounder - kRounder) / top * limit;
}

Matrix TileRanges::applied(Matrix probes) const {
  quantise(probes.values(), dac);
  return probes;
}

}  // namespace fewread::chip
