// The steps of a CPU inference other than its Winograd convolutions.
#pragma once

#include <functional>
#include <span>

#include "nn/cifar.hpp"
#include "nn/circuit.hpp"
#include "nn/cpu/activations.hpp"
#include "nn/cpu/product.hpp"

namespace fewread::nn {

/// The first layer's input, for `count` images from `first` on.
void normalise(const Network& network, const Images& images, int first, int count, Activations& output);

/// A layer's bias, ReLU and pool or shortcut, on its sums.
void finish_layer(const Convolution& layer, const Activations& sums, const Activations* shortcut, Activations& output);

/// Fills the rows of `logits` from `first` on.
void classify(const Network& network, const Activations& features, int first, Matrix& logits);

/// A layer's input as its tiles see it: a row for each position, with the columns of the weights.
class UnfoldedInput {
 public:
  explicit UnfoldedInput(const Activations& input);

  /// Visits `cols` columns from `first_col` on, a few rows at a time. `visit` may change the rows that it is given.
  void for_each_block(int first_col, int cols,
                      const std::function<void(int first_position, Matrix& rows)>& visit) const;

 private:
  int side_;
  int channels_;
  int positions_;
  std::vector<float> framed_;  ///< the input with a border of zeros, and no padded channels
};

/// sums += row gains o ADC(W DAC(column gains o x)), where `weights` are the pass's own.
void add_pass(const AnalogPass& pass, const PackedWeights& weights, const UnfoldedInput& input, Activations& sums);

}  // namespace fewread::nn
