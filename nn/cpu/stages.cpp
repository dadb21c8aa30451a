#include "nn/cpu/stages.hpp"

#include <algorithm>

#include "core/vector_math.hpp"

namespace fewread::nn {
namespace {

/// Keeps a NaN in `top`, so that an overflow reaches the logits.
void keep_larger(float* top, const float* values, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i) top[i] = values[i] > top[i] ? values[i] : top[i];
}

}  // namespace

void normalise(const Network& network, const Images& images, int first, int count, Activations& output) {
  constexpr int kPlane = kImageSide * kImageSide;
  output.reshape(count, kImageSide, kImageChannels);
  std::fill_n(output.at(0), output.size(), 0.0F);
  const std::uint8_t* pixel = &images.pixels[first * kImageBytes];
  for (int image = 0; image < count; ++image) {
    for (int colour = 0; colour < kImageChannels; ++colour) {
      const float scale = 1 / (255 * network.deviation[colour]);
      const float offset = network.mean[colour] / network.deviation[colour];
      for (int i = 0; i < kPlane; ++i)
        output.at(image * kPlane + i)[colour] = static_cast<float>(*pixel++) * scale - offset;
    }
  }
}

void finish_layer(const Convolution& layer, const Activations& sums, const Activations* shortcut, Activations& output) {
  const int side = layer.output_side();
  const int span = layer.pooled ? 2 : 1;
  const int channels = layer.outputs();
  output.reshape(sums.images(), side, channels);
  for (int position = 0; position < output.positions(); ++position) {
    const int image = position / (side * side);
    const int row = position / side % side * span;
    const int col = position % side * span;
    float* values = output.at(position);
    std::copy_n(sums.at(image, row, col), sums.stride(), values);
    for (int i = 1; i < span * span; ++i) keep_larger(values, sums.at(image, row + i / 2, col + i % 2), channels);
#pragma omp simd
    for (int i = 0; i < channels; ++i) values[i] = std::max(values[i] + layer.bias[i], 0.0F);
    if (shortcut != nullptr) add_scaled({values, sums.stride()}, 1, {shortcut->at(position), sums.stride()});
  }
}

void classify(const Network& network, const Activations& features, int first, Matrix& logits) {
  const int area = features.side() * features.side();
  std::vector<float> top(features.channels());
  for (int image = 0; image < features.images(); ++image) {
    std::copy_n(features.at(image * area), top.size(), top.data());
    for (int i = 1; i < area; ++i) keep_larger(top.data(), features.at(image * area + i), features.channels());
    for (int label = 0; label < network.classes(); ++label) {
      logits(first + image, label) = dot(network.classifier.row(label), top) + network.classifier_bias[label];
    }
  }
}

UnfoldedInput::UnfoldedInput(const Activations& input)
    : side_(input.side()),
      channels_(input.channels()),
      positions_(input.positions()),
      framed_(static_cast<size_t>(input.images()) * (side_ + 2) * (side_ + 2) * channels_) {
  for (int image = 0; image < input.images(); ++image) {
    for (int row = 0; row < side_; ++row) {
      for (int col = 0; col < side_; ++col) {
        const size_t place = (image * (side_ + 2) + row + 1) * (side_ + 2) + col + 1;
        std::copy_n(input.at(image, row, col), channels_, &framed_[place * channels_]);
      }
    }
  }
}

void UnfoldedInput::for_each_block(int first_col, int cols, const std::function<void(int, Matrix&)>& visit) const {
  constexpr int kBlockRows = 96;
  std::vector<int> offsets(cols);
  for (int i = 0; i < cols; ++i) {
    const int tap = (first_col + i) % kKernelTaps;
    offsets[i] = (tap / 3 * (side_ + 2) + tap % 3) * channels_ + (first_col + i) / kKernelTaps;
  }
  Matrix block;
  for (int first = 0; first < positions_; first += kBlockRows) {
    const Shape shape{std::min(kBlockRows, positions_ - first), cols};
    if (block.shape() != shape) block = Matrix(shape);
    for (int row = 0; row < shape.rows; ++row) {
      const int line = (first + row) / side_;
      const size_t place = (line + line / side_ * 2) * (side_ + 2) + (first + row) % side_;
      const float* window = &framed_[place * channels_];
      std::ranges::transform(offsets, block.row(row).begin(), [window](int offset) { return window[offset]; });
    }
    visit(first, block);
  }
}

void add_pass(const AnalogPass& pass, const PackedWeights& weights, const UnfoldedInput& input, Activations& sums) {
  const int rows = pass.weights.rows();
  const int cols = pass.weights.cols();
  input.for_each_block(pass.corner.col, cols, [&](int first, Matrix& block) {
    for (int position = 0; position < block.rows(); ++position) {
      float* values = block.row(position).data();
#pragma omp simd
      for (int i = 0; i < cols; ++i) values[i] *= pass.col_gains[i];
    }
    quantise(block.values(), pass.dac);
    Matrix partial = weights.times(block);
    quantise(partial.values(), pass.adc);
    for (int position = 0; position < block.rows(); ++position) {
      float* total = sums.at(first + position) + pass.corner.row;
      const float* values = partial.row(position).data();
#pragma omp simd
      for (int i = 0; i < rows; ++i) total[i] += pass.row_gains[i] * values[i];
    }
  });
}

}  // namespace fewread::nn
