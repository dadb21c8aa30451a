#pragma once

#include <span>

#include <algorithm>
#include "chip/inputs.hpp"
#include "chip/quantiser.hpp"
#include "chip/wires.hpp"

namespace fewread::chip {

/// The converters at a tile's inputs and outputs, as a data sheet gives them.
struct Converters {
  int dac_bits = 0;          ///< the sign included; 0 for none
  int adc_bits = 0;          ///< the same
  double adc_range = 0;      ///< in units of the largest weight times the largest input; 0 for a range that is fitted
  int outputs_per_adc = 1;   ///< neighbours that share one, and its errors
  bool holds = false;        ///< each output is sampled and held, so one phase serves all that share an ADC
  double gain_spread = 0;    ///< the standard deviation over the ADCs
  double offset_spread = 0;  ///< the same, as a share of the range

  /// How often the array repeats a phase, until every output has had its ADC.
  int turns(int outputs) const { return holds ? 1 : std::min(outputs_per_adc, outputs); }
  bool any() const { return dac_bits > 0 || adc_bits > 0; }
};

/// Those converters on one tile, in one direction. Their ranges are fixed at programming.
struct TileRanges {
  TileRanges() = default;
  /// A fitted range is the largest output in any phase of 16 dense probes.
  TileRanges(const Converters& converters, const Inputs& inputs, const Crossbar& targets, float top,
             Direction direction);

  /// The probes as the DAC applies them.
  Matrix applied(Matrix probes) const;
  /// What a Reader tells a decoder of one conversion.
  OutputRange known() const { return {adc.top > 0 ? adc.limit : OutputRange{}.limit, adc.step, dac.step}; }

  Quantiser dac;
  Quantiser adc;
  float full_scale = 0;  ///< the ADC's range, also where it has offsets and does not round
};

/// The converter on each value, in place.
void quantise(std::span<float> values, Quantiser converter);

}  // namespace fewread::chip
