#pragma once

#include <span>

#include "chip/quantiser.hpp"
#include "core/packed_matrix.hpp"
#include "core/reader.hpp"

namespace fewread::chip {

/// The converters at a tile's inputs and outputs, as a data sheet gives them.
struct Converters {
  int dac_bits = 0;      ///< the sign included; 0 for none
  int adc_bits = 0;      ///< the same
  double adc_range = 0;  ///< in units of the largest weight times the largest input; 0 for a range that is fitted

  bool any() const { return dac_bits > 0 || adc_bits > 0; }
};

/// Those converters on one tile, in one direction. Their ranges are fixed at programming.
struct TileRanges {
  TileRanges() = default;
  /// A fitted range is the largest output of 16 dense probes.
  TileRanges(const Converters& converters, const PackedMatrix& targets, float top, Direction direction);

  /// The probes as the DAC applies them.
  Matrix applied(Matrix probes) const;
  /// What a Reader tells a decoder of them.
  OutputRange known() const { return {adc.top > 0 ? adc.limit : OutputRange{}.limit, adc.step, dac.step}; }

  Quantiser dac;
  Quantiser adc;
};

}  // namespace fewread::chip
