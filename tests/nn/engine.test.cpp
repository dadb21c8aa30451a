#include "nn/engine.hpp"

#include <future>

#include "gpu/device.hpp"
#include "nn/calibration.hpp"
#include "tests/nn/plain_network.hpp"
#include "tests/vector_levels.hpp"

namespace fewread {
namespace {

bool has_gpu() {
  const auto obstacle = gpu::gpu_obstacle();
  if (obstacle) WARN("skipped on CUDA: " << *obstacle);
  return !obstacle;
}

/// At each vector level of the CPU, and on the GPU where there is one.
template <typename Check>
void on_every_engine(const nn::Images& images, const Check& check) {
  at_every_vector_level([&] { check(*nn::make_engine({}, images)); });
  if (has_gpu()) check(*nn::make_engine({nn::Backend::Cuda}, images));
}

/// Gives each tile up to three passes with gains, and every other tile a patch and a bias.
void add_corrections(nn::Circuit& circuit, Stream stream) {
  for (size_t index = 0; index < circuit.size(); ++index) {
    nn::TileCircuit& tile = circuit[index];
    const auto [rows, cols] = tile.placement.shape;
    const Stream own = stream.child(index);
    tile.passes.resize(1 + index % 3);
    for (size_t pass = 0; pass < index % 3; ++pass) {
      tile.passes[pass] = {random_values(rows, own.child(pass), 0.1F, 0.2F),
                           random_values(cols, own.child(pass).child("cols"), 0.5F, -1)};
    }
    if (index % 2 == 0) continue;
    tile.patch = random_matrix({rows, 2}, own.child("patch"), 0.1F);
    tile.directions = random_matrix({2, cols}, own.child("directions"), 0.1F);
    tile.bias = random_values(rows, own.child("bias"), 0.1F);
  }
}

}  // namespace

TEST_CASE("every engine gives the logits of the definition, for one weight set after another") {
  const nn::Images images = random_images(7, Stream(1));
  const std::vector networks{small_network(Stream(2), 37), small_network(Stream(3), 140), small_network(Stream(4), 1)};
  std::vector<Matrix> expected;
  for (const nn::Network& network : networks) expected.push_back(plain_logits(network, images));
  on_every_engine(images, [&](const nn::Engine& engine) {
    for (size_t i = 0; i < networks.size(); ++i)
      CHECK(largest_difference(engine.logits(networks[i]), expected[i]) < 1e-4);
  });
}

TEST_CASE("tf32 and fp16 differ from fp32 by their rounding") {
  if (!has_gpu()) return;
  const nn::Images images = random_images(5000, Stream(5));  // two batches
  const nn::Network network = small_network(Stream(6));
  const Matrix exact = nn::make_engine({.threads = 4}, images)->logits(network);
  CHECK(largest_difference(nn::make_engine({nn::Backend::Cuda}, images)->logits(network), exact) < 1e-4);
  for (const nn::Precision precision : {nn::Precision::Tf32, nn::Precision::Fp16}) {
    const auto engine = nn::make_engine({nn::Backend::Cuda, precision}, images);
    const Matrix logits = engine->logits(network);
    CHECK(largest_difference(logits, exact) < 0.02);
    CHECK(logits == engine->logits(network));
  }
}

TEST_CASE("threads and batches change no bit") {
  const nn::Images images = random_images(103, Stream(7));
  const nn::Network network = small_network(Stream(8));
  const Matrix logits = nn::make_engine({}, images)->logits(network);
  for (const int threads : {2, 5, 64}) CHECK(nn::make_engine({.threads = threads}, images)->logits(network) == logits);
  const nn::Images last{{images.pixels.end() - nn::kImageBytes, images.pixels.end()}, {0}};
  CHECK(nn::make_engine({}, last)->logits(network) == logits.block({102, 0}, {1, 10}));
}

TEST_CASE("several threads may use one engine at once") {
  const std::vector networks{small_network(Stream(9)), small_network(Stream(10), 12)};
  on_every_engine(random_images(20, Stream(11)), [&](const nn::Engine& engine) {
    std::vector<std::future<Matrix>> calls;
    for (size_t i = 0; i < 4; ++i) {
      calls.push_back(std::async(std::launch::async, [&, i] { return engine.logits(networks[i % 2]); }));
    }
    for (size_t i = 0; i < 4; ++i) CHECK(calls[i].get() == engine.logits(networks[i % 2]));
  });
}

TEST_CASE("a circuit's gains, patches and biases follow their equation") {
  const nn::Images images = random_images(3, Stream(12));
  const nn::Network network = small_network(Stream(13));
  nn::Circuit circuit = nn::calibrate_converters(network, nn::map_to_tiles(network, {16, 40}), images, 0, 0);
  const Matrix uncorrected = plain_logits(network, images);
  on_every_engine(images, [&](const nn::Engine& engine) {
    CHECK(largest_difference(engine.logits(network, circuit), uncorrected) < 1e-4);
  });
  add_corrections(circuit, Stream(14));
  const Matrix corrected = plain_logits(network, images, circuit);
  REQUIRE(largest_difference(corrected, uncorrected) > 0.1);
  on_every_engine(images, [&](const nn::Engine& engine) {
    CHECK(largest_difference(engine.logits(network, circuit), corrected) < 1e-4);
  });
  circuit.pop_back();
  CHECK_THROWS_AS(nn::make_engine({}, images)->logits(network, circuit), std::invalid_argument);
}

TEST_CASE("converters round and clip each tile's inputs and partial sums") {
  // Few values and coarse levels: a value within rounding of a boundary could fall on either side, and none is.
  const nn::Images images = random_images(2, Stream(15));
  const nn::Network network = small_network(Stream(16), 20);
  const auto [dac_bits, adc_bits] = GENERATE(std::pair(4, 0), std::pair(0, 4), std::pair(3, 5));
  nn::Circuit circuit =
      nn::calibrate_converters(network, nn::map_to_tiles(network, {16, 40}), images, dac_bits, adc_bits);
  add_corrections(circuit, Stream(17));
  nn::Circuit exact = circuit;
  for (nn::TileCircuit& tile : exact) tile.converters = {};
  for (nn::TileCircuit& tile : circuit) {
    tile.converters.input_range *= 0.7F;
    tile.converters.output_range *= 0.7F;
  }
  const Matrix expected = plain_logits(network, images, circuit);
  REQUIRE(largest_difference(expected, plain_logits(network, images, exact)) > 0.01);
  on_every_engine(images, [&](const nn::Engine& engine) {
    CHECK(largest_difference(engine.logits(network, circuit), expected) < 1e-4);
  });
}

TEST_CASE("accuracy counts the images whose largest finite logit is their label's") {
  const auto engine = nn::make_engine({}, {std::vector<std::uint8_t>(4 * nn::kImageBytes), {0, 1, 1, 0}});
  const Matrix logits({4, 2}, {2, 1, 2, 1, -2, -1, INFINITY, 0});
  CHECK(engine->hits(logits) == std::vector<double>{1, 0, 1, 0});
  CHECK(engine->accuracy(logits) == 50);
}

TEST_CASE("an overflow reaches the logits, and layers that do not fit are not run") {
  nn::Network network = small_network(Stream(18));
  on_every_engine(random_images(1, Stream(19)), [&](const nn::Engine& engine) {
    nn::Network huge = network;
    for (nn::Convolution& layer : huge.layers) layer.weights *= 1e20F;
    CHECK_FALSE(std::isfinite(engine.logits(huge)(0, 0)));
    huge.layers[2].shortcut = 2;
    CHECK_THROWS_AS(engine.logits(huge), std::invalid_argument);
  });
}

TEST_CASE("tiles cover each weight once") {
  const nn::Network network = small_network(Stream(20));
  nn::Network rebuilt = small_network(Stream(21));
  std::int64_t cells = 0;
  for (const nn::Placement& tile : nn::map_to_tiles(network, {16, 40})) {
    CHECK((tile.shape.rows <= 16 && tile.shape.cols <= 40));
    nn::put_tile(rebuilt, tile, nn::get_tile(network, tile));
    cells += tile.shape.cells();
  }
  for (size_t i = 0; i < network.layers.size(); ++i) {
    CHECK(rebuilt.layers[i].weights == network.layers[i].weights);
    cells -= network.layers[i].weights.shape().cells();
  }
  CHECK(cells == 0);
}

}  // namespace fewread
