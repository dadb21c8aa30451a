// What training images say about a network. Each function runs on the calling thread.
#pragma once

#include <vector>

#include "nn/cifar.hpp"
#include "nn/circuit.hpp"

namespace fewread::nn {

/// Of the inputs x that drive a tile's columns, over all images and positions.
struct InputMoments {
  std::vector<float> mean;
  Matrix second_moment;  ///< E[x x^T], not centred
  int positions = 0;     ///< the times that one image drives the tile
};

/// One for each tile. Tiles that share their columns have the same.
std::vector<InputMoments> input_moments(const Network& network, const std::vector<Placement>& tiles,
                                        const Images& images);

/// A circuit with no corrections, whose ranges are each tile's largest input and partial sum on these images.
Circuit calibrate_converters(const Network& network, const std::vector<Placement>& tiles, const Images& images,
                             int dac_bits, int adc_bits);

/// A layer's output before the ReLU becomes gain o (W x) + its own bias + this bias.
struct ChannelFit {
  std::vector<float> gain;
  std::vector<float> bias;
};

/// For each layer, the least-squares fit of the drifted network's outputs to the reference's. A layer of the drifted
/// network takes its inputs from the layers before it as already corrected.
std::vector<ChannelFit> fit_channels(const Network& reference, const Network& drifted, const Images& images);

/// The fit in weight space: folded into the layer's weights and bias.
void apply_fit(const ChannelFit& fit, Convolution& layer);

}  // namespace fewread::nn
