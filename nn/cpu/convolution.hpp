#pragma once

#include <vector>

#include "nn/cpu/activations.hpp"
#include "nn/network.hpp"

namespace fewread::nn {

/// Working memory of one thread.
struct ConvolutionScratch {
  FloatBuffer inputs;
  FloatBuffer products;
};

/// A layer with its weights in Winograd's domain, packed for the vector level at which it was made.
struct PackedConvolution {
  explicit PackedConvolution(const Convolution& layer);

  /// The whole layer, with bias, ReLU and pool or shortcut fused into the last transform.
  void apply(const Activations& input, const Activations* shortcut, Activations& output,
             ConvolutionScratch& scratch) const;
  /// W x alone.
  void sums(const Activations& input, Activations& output, ConvolutionScratch& scratch) const;

  int inputs;
  int outputs;
  bool pooled;
  std::vector<float> bias;  ///< padded
  FloatBuffer weights;      ///< by slice of outputs, point and panel
};

}  // namespace fewread::nn
