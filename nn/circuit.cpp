#include "nn/circuit.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/vector_math.hpp"

namespace fewread::nn {
namespace {

void expect(bool holds, const char* rule) {
  if (!holds) throw std::invalid_argument(rule);
}

chip::Quantiser converter(int bits, float range) {
  expect(bits == 0 || (bits >= 2 && bits <= 24 && range >= 0 && std::isfinite(range)),
         "a converter needs 2 to 24 bits and a finite range");
  return chip::Quantiser::of(bits, range);
}

std::vector<float> gains_or_ones(const std::vector<float>& gains, int lines) {
  expect(gains.empty() || gains.size() == lines, "a pass needs one gain a line");
  return gains.empty() ? std::vector<float>(lines, 1) : gains;
}

AnalogPass analog_pass(const Network& network, const TileCircuit& tile, const GainPass& gains) {
  AnalogPass pass{.corner = tile.placement.corner,
                  .weights = get_tile(network, tile.placement),
                  .row_gains = gains_or_ones(gains.rows, tile.placement.shape.rows),
                  .col_gains = gains_or_ones(gains.cols, tile.placement.shape.cols),
                  .dac = converter(tile.converters.dac_bits, tile.converters.input_range),
                  .adc = converter(tile.converters.adc_bits, tile.converters.output_range)};
  const auto [least, most] = std::ranges::minmax(pass.col_gains);
  if (const float largest = std::max(-least, most); largest > 0) {
    for (float& gain : pass.col_gains) gain /= largest;
    for (float& gain : pass.row_gains) gain *= largest;
  }
  return pass;
}

void add_digital_part(const TileCircuit& tile, Convolution& layer) {
  const auto& [index, corner, shape] = tile.placement;
  expect(tile.bias.empty() || tile.bias.size() == shape.rows, "a tile's bias needs one value a row");
  for (size_t row = 0; row < tile.bias.size(); ++row) layer.bias[corner.row + row] += tile.bias[row];
  if (tile.patch.empty()) return;
  expect(tile.patch.rows() == shape.rows && tile.directions.shape() == Shape{tile.patch.cols(), shape.cols},
         "a patch does not fit its tile");
  for (int row = 0; row < shape.rows; ++row) {
    const auto weights = layer.weights.row(corner.row + row).subspan(corner.col, shape.cols);
    for (int k = 0; k < tile.patch.cols(); ++k) add_scaled(weights, tile.patch(row, k), tile.directions.row(k));
  }
}

}  // namespace

SplitNetwork split_network(const Network& network, const Circuit& circuit) {
  SplitNetwork parts{network, AnalogLayers(network.layers.size())};
  std::int64_t uncovered = 0;
  for (Convolution& layer : parts.digital.layers) {
    std::ranges::fill(layer.weights.values(), 0.0F);
    uncovered += layer.weights.shape().cells();
  }
  for (const TileCircuit& tile : circuit) {
    const auto& [index, corner, shape] = tile.placement;
    Convolution& layer = parts.digital.layers.at(index);
    expect(corner.row >= 0 && corner.col >= 0 && shape.rows > 0 && shape.cols > 0 &&
               corner.row + shape.rows <= layer.weights.rows() && corner.col + shape.cols <= layer.weights.cols(),
           "a tile lies outside its layer");
    add_digital_part(tile, layer);
    for (const GainPass& gains : tile.passes) parts.analog[index].push_back(analog_pass(network, tile, gains));
    uncovered -= shape.cells();
  }
  expect(uncovered == 0, "a circuit needs one entry for each tile of the network");
  return parts;
}

}  // namespace fewread::nn
