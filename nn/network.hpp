// A network as a list of layers, with batch norm folded in. A weight set is a copy of it with other weights.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace fewread::nn {

inline constexpr int kImageSide = 32;
inline constexpr int kImageChannels = 3;
inline constexpr int kKernelTaps = 9;
inline constexpr int kMaxChannels = 2048;

/// A 3 x 3 convolution that keeps the side, a digital bias and a ReLU; then a 2 x 2 max pool, a shortcut, or neither.
struct Convolution {
  std::string name;
  int side = 0;    ///< of the input, a multiple of 4
  Matrix weights;  ///< outputs x (input channel, kernel row, kernel column)
  std::vector<float> bias;
  bool pooled = false;
  std::optional<int> shortcut;  ///< the layer whose input is added after the ReLU

  int inputs() const { return weights.cols() / kKernelTaps; }
  int outputs() const { return weights.rows(); }
  /// How often one image multiplies by the weights.
  int positions() const { return side * side; }
  int output_side() const { return pooled ? side / 2 : side; }
};

/// The layers in order, each channel's maximum over the last one's positions, and a digital linear classifier.
struct Network {
  std::array<float, kImageChannels> mean{};              ///< of pixels scaled to 0 .. 1
  std::array<float, kImageChannels> deviation{1, 1, 1};  ///< their standard deviation
  std::vector<Convolution> layers;
  Matrix classifier;  ///< classes x channels
  std::vector<float> classifier_bias;

  int classes() const { return classifier.rows(); }
};

/// Throws std::invalid_argument where the layers do not fit together.
void validate(const Network& network);

/// The part of a convolution's weights that one tile holds.
struct Placement {
  int layer = 0;
  Cell corner;
  Shape shape;
};

inline constexpr Shape kDefaultTile{256, 256};

/// By rows, then by columns. The tiles at the layer's lower and right edges may be smaller.
std::vector<Placement> map_to_tiles(int layer, Shape whole, Shape tile);
/// The same for one layer after another.
std::vector<Placement> map_to_tiles(const Network& network, Shape tile = kDefaultTile);

Matrix get_tile(const Network& network, const Placement& placement);
void put_tile(Network& network, const Placement& placement, const Matrix& weights);

}  // namespace fewread::nn
