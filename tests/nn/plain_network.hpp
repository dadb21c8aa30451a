// Small random networks, and inference as its definition reads, which every fast path answers to.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "nn/cifar.hpp"
#include "nn/circuit.hpp"

namespace fewread {

inline Matrix random_matrix(Shape shape, Stream stream, float spread = 1) {
  Matrix matrix(shape);
  stream.fill_normal(matrix.values());
  matrix *= spread;
  return matrix;
}

inline std::vector<float> random_values(int count, Stream stream, float spread = 1, float centre = 0) {
  std::vector<float> values(count);
  stream.fill_normal(values);
  for (float& value : values) value = centre + spread * value;
  return values;
}

/// Every kind of layer, with widths that fill no vector. `last` is the width of the layers at side 4.
inline nn::Network small_network(Stream stream, int last = 37) {
  nn::Network network{.mean = {0.5F, 0.4F, 0.45F}, .deviation = {0.25F, 0.2F, 0.3F}};
  int inputs = nn::kImageChannels;
  int side = nn::kImageSide;
  const auto add = [&](int outputs, bool pooled, std::optional<int> shortcut = std::nullopt) {
    const Stream own = stream.child(network.layers.size());
    const float spread = std::sqrt(1.5F / static_cast<float>(inputs * nn::kKernelTaps));
    network.layers.push_back({"layer", side, random_matrix({outputs, inputs * nn::kKernelTaps}, own, spread),
                              random_values(outputs, own.child("bias"), 0.2F), pooled, shortcut});
    inputs = outputs;
    side = network.layers.back().output_side();
  };
  add(3, true);
  add(5, false);
  add(3, false, 1);
  add(9, true);
  add(last, true);
  add(last, false, 5);
  network.classifier = random_matrix({10, last}, stream.child("classifier"), 0.1F);
  network.classifier_bias = random_values(10, stream.child("classifier bias"));
  return network;
}

inline nn::Images random_images(int count, Stream stream) {
  Draws draws(stream);
  nn::Images images{std::vector<std::uint8_t>(count * nn::kImageBytes), std::vector<int>(count)};
  for (auto& pixel : images.pixels) pixel = static_cast<std::uint8_t>(draws());
  for (int& label : images.labels) label = static_cast<int>(draws.below(10));
  return images;
}

/// Infinite where a value is NaN.
inline double largest_difference(std::span<const float> a, std::span<const float> b) {
  double largest = a.size() == b.size() ? 0 : INFINITY;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    largest = std::isnan(a[i] - b[i]) ? INFINITY : std::max<double>(largest, std::abs(a[i] - b[i]));
  }
  return largest;
}

inline double largest_difference(const Matrix& a, const Matrix& b) {
  return largest_difference(a.values(), b.values());
}

/// The columns of the weights at one position of a map, which is positions x channels.
inline std::vector<double> plain_unfold(const Matrix& map, int side, int position) {
  std::vector<double> x;
  for (int channel = 0; channel < map.cols(); ++channel) {
    for (int row = position / side - 1; row <= position / side + 1; ++row) {
      for (int col = position % side - 1; col <= position % side + 1; ++col) {
        x.push_back(row < 0 || col < 0 || row >= side || col >= side ? 0 : map(row * side + col, channel));
      }
    }
  }
  return x;
}

inline double plain_dot(std::span<const float> weights, const double* x) {
  double sum = 0;
  for (const float weight : weights) sum += weight * *x++;
  return sum;
}

inline double plain_convert(double value, int bits, double range) {
  if (bits == 0) return value;
  const double step = 2 * range / (std::pow(2, bits) - 2);
  return step * std::round(std::clamp(value, -range, range) / step);
}

/// Adds one tile's output to y. `x` begins at the tile's first column and `y` at its first row.
inline void plain_tile(const Matrix& weights, const nn::TileCircuit& tile, const double* x, double* y) {
  const auto& [layer, corner, shape] = tile.placement;
  const auto& [dac_bits, adc_bits, input_range, output_range] = tile.converters;
  for (const auto& [rows, cols] : tile.passes) {
    double largest = cols.empty() ? 1 : 0;
    for (const float gain : cols) largest = std::max<double>(largest, std::abs(gain));
    std::vector<double> driven(shape.cols);
    for (int j = 0; j < shape.cols; ++j) {
      driven[j] = plain_convert(x[j] * (cols.empty() ? 1 : cols[j]) / largest, dac_bits, input_range);
    }
    for (int i = 0; i < shape.rows; ++i) {
      const double sum = plain_dot(weights.row(corner.row + i).subspan(corner.col, shape.cols), driven.data());
      y[i] += (rows.empty() ? 1 : rows[i]) * largest * plain_convert(sum, adc_bits, output_range);
    }
  }
  for (int k = 0; k < tile.directions.rows(); ++k) {
    const double along = plain_dot(tile.directions.row(k), x);
    for (int i = 0; i < shape.rows; ++i) y[i] += tile.patch(i, k) * along;
  }
  for (size_t i = 0; i < tile.bias.size(); ++i) y[i] += tile.bias[i];
}

/// Each layer's input for one image, and then the last one's output. An empty circuit means weight space.
inline std::vector<Matrix> plain_maps(const nn::Network& network, const nn::Images& images, int image,
                                      const nn::Circuit& circuit = {}) {
  std::vector<Matrix> maps{Matrix(nn::kImageSide * nn::kImageSide, nn::kImageChannels)};
  const std::uint8_t* pixel = &images.pixels[image * nn::kImageBytes];
  for (int colour = 0; colour < nn::kImageChannels; ++colour) {
    for (int i = 0; i < maps[0].rows(); ++i) {
      maps[0](i, colour) = (static_cast<float>(*pixel++) / 255 - network.mean[colour]) / network.deviation[colour];
    }
  }
  for (int index = 0; index < network.layers.size(); ++index) {
    const nn::Convolution& layer = network.layers[index];
    Matrix output(layer.output_side() * layer.output_side(), layer.outputs());
    for (int position = 0; position < layer.positions(); ++position) {
      const std::vector<double> x = plain_unfold(maps.back(), layer.side, position);
      std::vector<double> y(layer.bias.begin(), layer.bias.end());
      for (int i = 0; i < layer.outputs() && circuit.empty(); ++i) y[i] += plain_dot(layer.weights.row(i), x.data());
      for (const nn::TileCircuit& tile : circuit) {
        const Cell corner = tile.placement.corner;
        if (tile.placement.layer == index) plain_tile(layer.weights, tile, &x[corner.col], &y[corner.row]);
      }
      const int to =
          layer.pooled ? position / layer.side / 2 * layer.output_side() + position % layer.side / 2 : position;
      for (int i = 0; i < layer.outputs(); ++i) output(to, i) = std::max(output(to, i), static_cast<float>(y[i]));
    }
    if (layer.shortcut) output += maps[*layer.shortcut];
    maps.push_back(output);
  }
  return maps;
}

inline Matrix plain_logits(const nn::Network& network, const nn::Images& images, const nn::Circuit& circuit = {}) {
  Matrix logits(images.count(), network.classes());
  for (int image = 0; image < images.count(); ++image) {
    const Matrix channels = plain_maps(network, images, image, circuit).back().transposed();
    std::vector<double> top(channels.rows());
    for (int i = 0; i < channels.rows(); ++i) top[i] = std::ranges::max(channels.row(i));
    for (int label = 0; label < network.classes(); ++label) {
      logits(image, label) =
          static_cast<float>(plain_dot(network.classifier.row(label), top.data()) + network.classifier_bias[label]);
    }
  }
  return logits;
}

}  // namespace fewread
