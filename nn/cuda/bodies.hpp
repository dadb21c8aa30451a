// The bodies of the CUDA kernels. Each does the work of one index below its count(), on the GPU or, in tests, on the
// host. Maps are stored by image, row, column and channel, and their channels are padded with zeros.
#pragma once

#include <cmath>
#include <cstdint>

#include "chip/quantiser.hpp"
#include "nn/winograd.hpp"

namespace fewread::nn::cuda {

/// Tensor cores want channels in multiples of 8.
inline constexpr int kChannelGroup = 8;

constexpr int padded(int channels) { return (channels + kChannelGroup - 1) / kChannelGroup * kChannelGroup; }

/// 16 bytes of channels, which a thread moves in one access.
template <typename T>
struct alignas(16) Pack : winograd::Line<T, 16 / sizeof(T)> {
  static constexpr int kSize = 16 / sizeof(T);
};

/// A batch of maps has fewer than 2^31 values, also in Winograd's domain.
struct Maps {
  int images;
  int side;
  int channels;

  FEWREAD_HOST_DEVICE int positions() const { return images * side * side; }
  FEWREAD_HOST_DEVICE int size() const { return positions() * channels; }
  FEWREAD_HOST_DEVICE int windows() const { return positions() / (winograd::kOutputs * winograd::kOutputs); }
  FEWREAD_HOST_DEVICE int offset(int image, int row, int col) const {
    return ((image * side + row) * side + col) * channels;
  }
  /// Zero outside the map.
  FEWREAD_HOST_DEVICE float read(const float* values, int image, int row, int col) const {
    return row >= 0 && row < side && col >= 0 && col < side ? values[offset(image, row, col)] : 0;
  }
};

/// An index taken apart, for square grids of `across` x `across` places with `depth` values each.
struct Place {
  FEWREAD_HOST_DEVICE Place(int index, int across, int depth)
      : image(index / depth / across / across),
        row(index / depth / across % across),
        col(index / depth % across),
        channel(index % depth) {}

  int image;
  int row;
  int col;
  int channel;
};

/// Keeps a NaN on either side, so that an overflow reaches the logits.
FEWREAD_HOST_DEVICE float larger(float a, float b) { return b > a || std::isnan(b) ? b : a; }

/// Colour planes of bytes to the first layer's input.
template <typename T>
struct Normalise {
  const std::uint8_t* pixels;
  winograd::Line<float, 3> scale;
  winograd::Line<float, 3> offset;
  Maps maps;
  T* output;

  int count() const { return maps.positions(); }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    const int plane = maps.side * maps.side;
    const std::uint8_t* red = pixels + index / plane * 3 * plane + index % plane;
    winograd::Line<Pack<T>, kChannelGroup / Pack<T>::kSize> packs{};
    FEWREAD_UNROLL
    for (int i = 0; i < 3; ++i) packs.at[0].at[i] = T(static_cast<float>(red[i * plane]) * scale.at[i] - offset.at[i]);
    reinterpret_cast<decltype(packs)*>(output)[index] = packs;
  }
};

/// A layer's weights as Convolution holds them, read with zeros for the padded channels.
struct Kernels {
  const float* weights;
  int inputs;
  int outputs;

  FEWREAD_HOST_DEVICE float read(int output, int input, int tap) const {
    return output < outputs && input < inputs ? weights[(output * inputs + input) * 9 + tap] : 0;
  }
};

/// To cuDNN's order: output, tap, input.
template <typename T>
struct ReorderWeights {
  Kernels kernels;
  int inputs;
  int outputs;
  T* reordered;

  int count() const { return outputs * 9 * inputs; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    reordered[index] = T(kernels.read(index / inputs / 9, index % inputs, index / inputs % 9));
  }
};

/// To 36 matrices of inputs x outputs.
struct TransformWeights {
  Kernels kernels;
  int inputs;
  int outputs;
  float* points;

  int count() const { return inputs * outputs; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    winograd::Square<float, 3> kernel;
    winograd::Square<float, winograd::kWindow> result;
    FEWREAD_UNROLL
    for (int tap = 0; tap < 9; ++tap) kernel.at[tap] = kernels.read(index % outputs, index / outputs, tap);
    winograd::transform<3, winograd::kWindow>(kernel, result);
    FEWREAD_UNROLL
    for (int i = 0; i < winograd::kPoints; ++i) points[i * inputs * outputs + index] = result.at[i];
  }
};

/// To 36 matrices of windows x channels.
struct TransformInputs {
  const float* input;
  Maps maps;
  float* points;

  FEWREAD_HOST_DEVICE int count() const { return maps.windows() * maps.channels; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    using namespace winograd;
    const Place place(index, maps.side / kOutputs, maps.channels);
    Square<float, kWindow> window;
    Square<float, kWindow> result;
    FEWREAD_UNROLL
    for (int i = 0; i < kPoints; ++i) {
      window.at[i] = maps.read(input + place.channel, place.image, place.row * kOutputs + i / kWindow - 1,
                               place.col * kOutputs + i % kWindow - 1);
    }
    transform<kWindow, kWindow>(window, result);
    FEWREAD_UNROLL
    for (int i = 0; i < kPoints; ++i) points[i * count() + index] = result.at[i];
  }
};

/// What follows a convolution: bias, ReLU, and a pool or a shortcut.
template <typename T>
struct Epilogue {
  const float* bias;
  const T* shortcut;
  bool pooled;
  T* output;
};

/// From 36 matrices of windows x channels to the layer's output; or, with no bias, to its bare sums.
struct TransformOutputs {
  const float* products;
  Maps maps;  ///< before any pool
  Epilogue<float> to;

  FEWREAD_HOST_DEVICE int count() const { return maps.windows() * maps.channels; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    using namespace winograd;
    const auto [image, row, col, channel] = Place(index, maps.side / kOutputs, maps.channels);
    Square<float, kWindow> points;
    Square<float, kOutputs> y;
    FEWREAD_UNROLL
    for (int i = 0; i < kPoints; ++i) points.at[i] = products[i * count() + index];
    transform<kWindow, kOutputs>(points, y);
    if (to.bias != nullptr) {
      FEWREAD_UNROLL
      for (float& value : y.at) value = larger(value + to.bias[channel], 0);
    }
    if (to.pooled) {
      const Maps halved{maps.images, maps.side / 2, maps.channels};
      FEWREAD_UNROLL
      for (int i = 0; i < 4; ++i) {
        const int corner = i / 2 * 2 * kOutputs + i % 2 * 2;
        to.output[halved.offset(image, 2 * row + i / 2, 2 * col + i % 2) + channel] = larger(
            larger(y.at[corner], y.at[corner + 1]), larger(y.at[corner + kOutputs], y.at[corner + kOutputs + 1]));
      }
      return;
    }
    const int corner = maps.offset(image, row * kOutputs, col * kOutputs) + channel;
    if (to.shortcut != nullptr) {
      FEWREAD_UNROLL
      for (int i = 0; i < 16; ++i) y.at[i] += to.shortcut[corner + maps.offset(0, i / kOutputs, i % kOutputs)];
    }
    FEWREAD_UNROLL
    for (int i = 0; i < 16; ++i) to.output[corner + maps.offset(0, i / kOutputs, i % kOutputs)] = y.at[i];
  }
};

/// From a convolution's sums to the layer's output, in one pass.
template <typename T>
struct Finish {
  static constexpr int kSize = Pack<T>::kSize;

  const T* sums;
  Maps maps;  ///< before any pool
  Epilogue<T> to;

  int count() const { return maps.size() / (to.pooled ? 4 : 1) / kSize; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    const auto load = [](const T* from) { return *reinterpret_cast<const Pack<T>*>(from); };
    const int span = to.pooled ? 2 : 1;
    const Place place(index, maps.side / span, maps.channels / kSize);
    const T* corner = sums + maps.offset(place.image, place.row * span, place.col * span) + place.channel * kSize;
    Pack<T> values = load(corner);
    if (to.pooled) {
      FEWREAD_UNROLL
      for (int other = 1; other < 4; ++other) {
        const Pack<T> next = load(corner + maps.offset(0, other / 2, other % 2));
        FEWREAD_UNROLL
        for (int i = 0; i < kSize; ++i) values.at[i] = T(larger(values.at[i], next.at[i]));
      }
    }
    const Pack<T> shortcut = to.shortcut != nullptr ? load(to.shortcut + index * kSize) : Pack<T>{};
    const auto bias = reinterpret_cast<const winograd::Line<Pack<float>, kSize / 4>*>(to.bias)[place.channel];
    FEWREAD_UNROLL
    for (int i = 0; i < kSize; ++i) {
      const float sum = static_cast<float>(values.at[i]) + bias.at[i / 4].at[i % 4];
      values.at[i] = T(larger(sum, 0) + static_cast<float>(shortcut.at[i]));
    }
    reinterpret_cast<Pack<T>*>(to.output)[index] = values;
  }
};

/// Each channel's maximum over an image: images x `channels`, without the padding.
template <typename T>
struct PoolAll {
  const T* input;
  Maps maps;
  int channels;
  float* features;

  int count() const { return maps.images * channels; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    const T* values = input + maps.offset(index / channels, 0, 0) + index % channels;
    float top = values[0];
    for (int i = 1; i < maps.side * maps.side; ++i) top = larger(top, values[i * maps.channels]);
    features[index] = top;
  }
};

/// The rows or the columns of one analog pass.
struct TileLines {
  int first;
  int count;
  const float* gains;
  chip::Quantiser converter;
};

/// What a tile's DACs put on its columns: positions x columns.
struct DriveTile {
  const float* input;
  Maps maps;
  TileLines cols;
  float* driven;

  int count() const { return maps.positions() * cols.count; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    const auto [image, row, col, line] = Place(index, maps.side, cols.count);
    const int tap = (cols.first + line) % 9;
    const float value = maps.read(input + (cols.first + line) / 9, image, row + tap / 3 - 1, col + tap % 3 - 1);
    driven[index] = cols.converter(value * cols.gains[line]);
  }
};

/// Adds what a tile's ADCs read, positions x rows, to the layer's sums.
struct SenseTile {
  const float* partial;
  Maps maps;
  TileLines rows;
  float* sums;

  int count() const { return maps.positions() * rows.count; }
  FEWREAD_HOST_DEVICE void operator()(int index) const {
    const int line = index % rows.count;
    sums[index / rows.count * maps.channels + rows.first + line] += rows.gains[line] * rows.converter(partial[index]);
  }
};

/// Starts a body on the default stream. launch.cu instantiates it for each.
template <typename Body>
void launch(const Body& body);

}  // namespace fewread::nn::cuda
