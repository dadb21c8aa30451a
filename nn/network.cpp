#include "nn/network.hpp"

#include <algorithm>
#include <stdexcept>

namespace fewread::nn {

void validate(const Network& network) {
  int channels = kImageChannels;
  int side = kImageSide;
  for (int index = 0; index < network.layers.size(); ++index) {
    const Convolution& layer = network.layers[index];
    bool fits = layer.side == side && side % 4 == 0 && layer.weights.cols() == channels * kKernelTaps &&
                layer.outputs() > 0 && layer.outputs() <= kMaxChannels && layer.bias.size() == layer.outputs();
    if (layer.shortcut) {
      const int source = *layer.shortcut;
      fits = fits && !layer.pooled && source >= 0 && source <= index && network.layers[source].side == side &&
             network.layers[source].inputs() == layer.outputs();
    }
    if (!fits) throw std::invalid_argument("layer " + layer.name + " does not fit the layers before it");
    channels = layer.outputs();
    side = layer.output_side();
  }
  if (network.layers.empty() || network.classes() == 0 || network.classifier.cols() != channels ||
      network.classifier_bias.size() != network.classes()) {
    throw std::invalid_argument("the classifier does not fit the last layer");
  }
}

std::vector<Placement> map_to_tiles(int layer, Shape whole, Shape tile) {
  if (tile.rows < 1 || tile.cols < 1) throw std::invalid_argument("a tile needs rows and columns");
  std::vector<Placement> placements;
  for (int row = 0; row < whole.rows; row += tile.rows) {
    for (int col = 0; col < whole.cols; col += tile.cols) {
      const Shape shape{std::min(tile.rows, whole.rows - row), std::min(tile.cols, whole.cols - col)};
      placements.push_back({layer, {row, col}, shape});
    }
  }
  return placements;
}

std::vector<Placement> map_to_tiles(const Network& network, Shape tile) {
  std::vector<Placement> placements;
  for (int layer = 0; layer < network.layers.size(); ++layer)
    std::ranges::copy(map_to_tiles(layer, network.layers[layer].weights.shape(), tile), std::back_inserter(placements));
  return placements;
}

Matrix get_tile(const Network& network, const Placement& placement) {
  return network.layers.at(placement.layer).weights.block(placement.corner, placement.shape);
}

void put_tile(Network& network, const Placement& placement, const Matrix& weights) {
  if (weights.shape() != placement.shape) throw std::invalid_argument("the weights do not have the tile's shape");
  network.layers.at(placement.layer).weights.put(placement.corner, weights);
}

}  // namespace fewread::nn
