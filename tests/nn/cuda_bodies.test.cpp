// The kernels' bodies, run on the host around plain loops in place of cuBLAS and cuDNN.
#include "nn/cuda/bodies.hpp"
#include "tests/nn/plain_network.hpp"
#include "tests/testing.hpp"

namespace fewread::nn::cuda {
namespace {

using Buffer = std::vector<float>;

template <typename Body>
void run(const Body& body) {
  for (int index = 0; index < body.count(); ++index) body(index);
}

Buffer multiply(std::span<const float> a, std::span<const float> b, int rows, int depth, int cols, int count = 1) {
  Buffer c(static_cast<size_t>(count) * rows * cols);
  for (int i = 0; i < count * rows; ++i) {
    for (int k = 0; k < depth; ++k) {
      for (int j = 0; j < cols; ++j) c[i * cols + j] += a[i * depth + k] * b[(i / rows * depth + k) * cols + j];
    }
  }
  return c;
}

/// One layer of the small network on two images, with its maps in the device's layout.
struct LayerCase {
  explicit LayerCase(int layer_index) : index(layer_index) { bias.resize(sums.channels); }

  Buffer maps(size_t stage, const Circuit& circuit = {}) const {
    Buffer values;
    for (int image = 0; image < images.count(); ++image) {
      const Matrix map = plain_maps(network, images, image, circuit)[stage];
      for (int position = 0; position < map.rows(); ++position) {
        values.insert(values.end(), map.row(position).begin(), map.row(position).end());
        values.resize(padded(static_cast<int>(values.size())));
      }
    }
    return values;
  }

  Epilogue<float> epilogue() {
    return {bias.data(), layer.shortcut ? shortcut.data() : nullptr, layer.pooled, output.data()};
  }

  int index;
  Network network = small_network(Stream(1), 11);
  Images images = random_images(2, Stream(2));
  Convolution layer = network.layers[index];
  Kernels kernels{layer.weights.values().data(), layer.inputs(), layer.outputs()};
  Maps inputs{2, layer.side, padded(layer.inputs())};
  Maps sums{2, layer.side, padded(layer.outputs())};
  Buffer bias = layer.bias;
  Buffer input = maps(index);
  Buffer shortcut = maps(layer.shortcut.value_or(0));
  Buffer expected = maps(index + 1);
  Buffer output = Buffer(expected.size(), NAN);
};

}  // namespace

TEST_CASE("the GPU's Winograd transforms give each kind of layer") {
  LayerCase test(GENERATE(1, 2, 4));
  const int depth = test.inputs.channels;
  const int cols = test.sums.channels;
  Buffer weights(winograd::kPoints * depth * cols);
  Buffer points(winograd::kPoints * test.inputs.windows() * depth);
  run(TransformWeights{test.kernels, depth, cols, weights.data()});
  run(TransformInputs{test.input.data(), test.inputs, points.data()});
  const Buffer products = multiply(points, weights, test.inputs.windows(), depth, cols, winograd::kPoints);
  run(TransformOutputs{products.data(), test.sums, test.epilogue()});
  CHECK(largest_difference(test.output, test.expected) < 1e-4);

  Buffer sums(test.sums.size());
  std::ranges::fill(test.output, NAN);
  run(TransformOutputs{products.data(), test.sums, {.output = sums.data()}});
  run(Finish<float>{sums.data(), test.sums, test.epilogue()});
  CHECK(largest_difference(test.output, test.expected) < 1e-4);
}

TEST_CASE("the GPU's converters give a layer of tiles") {
  LayerCase test(4);
  Circuit circuit;
  Buffer sums(test.sums.size());
  for (const Placement& tile : map_to_tiles(test.network, {6, 50})) {
    circuit.push_back({.placement = tile});
    if (tile.layer != test.index) continue;
    const auto [rows, cols] = tile.shape;
    circuit.back().converters = {4, 3, 2, 1};
    GainPass& gains = circuit.back().passes[0];
    gains = {random_values(rows, Stream(3), 0.1F, 1), random_values(cols, Stream(4), 0.1F, 0.5F)};
    gains.cols[0] = 1;
    Buffer driven(test.inputs.positions() * cols);
    run(DriveTile{test.input.data(),
                  test.inputs,
                  {tile.corner.col, cols, gains.cols.data(), chip::Quantiser::of(4, 2)},
                  driven.data()});
    const Buffer partial =
        multiply(driven, get_tile(test.network, tile).transposed().values(), test.inputs.positions(), cols, rows);
    run(SenseTile{
        partial.data(), test.sums, {tile.corner.row, rows, gains.rows.data(), chip::Quantiser::of(3, 1)}, sums.data()});
  }
  run(Finish<float>{sums.data(), test.sums, test.epilogue()});
  CHECK(largest_difference(test.output, test.maps(test.index + 1, circuit)) < 1e-4);
}

TEST_CASE("the GPU's pools keep a NaN wherever it lies") {
  Buffer values{1, 2, 3, 4};
  values[GENERATE(0, 1, 3)] = NAN;
  float top = 0;
  run(PoolAll<float>{values.data(), {1, 2, 1}, 1, &top});
  CHECK(std::isnan(top));
}

TEST_CASE("the GPU's first and last steps, and cuDNN's order of weights") {
  LayerCase first(0);
  Buffer normalised(first.input.size(), NAN);
  Normalise<float> body{.pixels = first.images.pixels.data(), .maps = first.inputs, .output = normalised.data()};
  for (int colour = 0; colour < 3; ++colour) {
    body.scale.at[colour] = 1 / (255 * first.network.deviation[colour]);
    body.offset.at[colour] = first.network.mean[colour] / first.network.deviation[colour];
  }
  run(body);
  CHECK(largest_difference(normalised, first.input) < 1e-5);

  LayerCase last(5);
  Buffer features(2 * 11);
  run(PoolAll<float>{last.expected.data(), last.sums, 11, features.data()});
  const Matrix channels = plain_maps(last.network, last.images, 1).back().transposed();
  for (int channel = 0; channel < 11; ++channel)
    CHECK(features[11 + channel] == std::ranges::max(channels.row(channel)));

  Buffer reordered(16 * 9 * 16, NAN);
  run(ReorderWeights<float>{last.kernels, 16, 16, reordered.data()});
  CHECK(reordered[(7 * 9 + 5) * 16 + 10] == last.layer.weights(7, 10 * 9 + 5));
  CHECK(std::ranges::count(reordered, 0.0F) == 9 * (16 * 16 - 11 * 11));
}

}  // namespace fewread::nn::cuda
