#include "chip/converters.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace fewread::chip {

TileRanges::TileRanges(const Converters& converters, const PackedMatrix& targets, float top, Direction direction)
    : dac(Quantiser::of(converters.dac_bits, 1)) {
  if (converters.adc_bits == 0 || top == 0) return;
  auto limit = static_cast<float>(converters.adc_range * top);
  if (converters.adc_range == 0) {
    constexpr int kRangeProbes = 16;
    Matrix probes(kRangeProbes, targets.shape().inputs(direction));
    Stream(0).child("ADC range").child(name_of(direction)).fill_signs(probes.values());
    limit = std::max(top, targets.multiply(direction, probes).max_abs());
  }
  adc = Quantiser::of(converters.adc_bits, limit);
}

Matrix TileRanges::applied(Matrix probes) const {
  if (dac.top > 0) std::ranges::transform(probes.values(), probes.values().begin(), dac);
  return probes;
}

}  // namespace fewread::chip
