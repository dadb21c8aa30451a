// What surrounds each tile at inference: converters, and digital corrections.
#pragma once

#include <vector>

#include "chip/quantiser.hpp"
#include "nn/network.hpp"

namespace fewread::nn {

/// Bits are 2 to 24, or 0 for no converter. The ranges are fixed: values beyond them clip.
struct TileConverters {
  int dac_bits = 0;
  int adc_bits = 0;
  float input_range = 0;
  float output_range = 0;
};

/// y = sum over passes of rows o ADC(W DAC(cols o x)) + patch (directions x) + bias. The patch sees the digital x.
/// Column gains act before the DAC, so they are divided by their largest magnitude, which moves to the row gains: a
/// correction never drives the DAC past its range.
struct TileCircuit {
  Placement placement;
  TileConverters converters;
  std::vector<GainPass> passes = std::vector<GainPass>(1);
  Matrix patch;             ///< D: rows x rank, or empty
  Matrix directions;        ///< U^T: rank x columns
  std::vector<float> bias;  ///< one a row, or empty
};

/// One entry for each tile of a mapping.
using Circuit = std::vector<TileCircuit>;

/// A pass as an engine runs it.
struct AnalogPass {
  Cell corner;
  Matrix weights;
  std::vector<float> row_gains;
  std::vector<float> col_gains;
  chip::Quantiser dac;
  chip::Quantiser adc;
};

/// The passes of each layer.
using AnalogLayers = std::vector<std::vector<AnalogPass>>;

/// The patches are linear, so together they are one more convolution, which `digital` holds with all the biases.
struct SplitNetwork {
  Network digital;
  AnalogLayers analog;
};

/// Throws std::invalid_argument where the circuit does not fit the network.
SplitNetwork split_network(const Network& network, const Circuit& circuit);

}  // namespace fewread::nn
