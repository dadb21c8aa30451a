#include "nn/calibration.hpp"

#include "nn/checkpoint.hpp"
#include "nn/engine.hpp"
#include "tests/nn/plain_network.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("the bundled ResNet-9 takes 109 tiles") {
  const nn::Network network =
      nn::load_network(std::filesystem::path(FEWREAD_SOURCE_DIR) / "data" / nn::kBundledCheckpoint);
  CHECK(nn::map_to_tiles(network).size() == 109);
  CHECK(network.classes() == 10);
}

TEST_CASE("moments and converter ranges are those of the unfolded inputs") {
  const nn::Images images = random_images(26, Stream(1));  // two groups
  const nn::Network network = small_network(Stream(2), 10);
  const std::vector<nn::Placement> tiles = nn::map_to_tiles(network, {6, 7});
  const std::vector<nn::InputMoments> moments = nn::input_moments(network, tiles, images);
  const nn::Circuit circuit = nn::calibrate_converters(network, tiles, images, 8, 6);
  std::vector<std::vector<Matrix>> maps;
  for (int image = 0; image < images.count(); ++image) maps.push_back(plain_maps(network, images, image));
  for (size_t index = 1; index < tiles.size(); index += 7) {
    const nn::Convolution& layer = network.layers[tiles[index].layer];
    const Matrix weights = nn::get_tile(network, tiles[index]);
    const int last = weights.cols() - 1;
    double mean = 0;
    double product = 0;
    double input_range = 0;
    double output_range = 0;
    for (const auto& image : maps) {
      for (int position = 0; position < layer.positions(); ++position) {
        const std::vector<double> whole = plain_unfold(image[tiles[index].layer], layer.side, position);
        const double* x = &whole[tiles[index].corner.col];
        mean += x[last];
        product += x[0] * x[last];
        for (int j = 0; j <= last; ++j) input_range = std::max(input_range, std::abs(x[j]));
        for (int i = 0; i < weights.rows(); ++i) {
          output_range = std::max(output_range, std::abs(plain_dot(weights.row(i), x)));
        }
      }
    }
    const int samples = images.count() * layer.positions();
    CHECK(moments[index].positions == layer.positions());
    CHECK(moments[index].mean[last] == Approx(mean / samples).margin(1e-5));
    CHECK(moments[index].second_moment(0, last) == Approx(product / samples).margin(1e-5));
    CHECK(moments[index].second_moment == moments[index].second_moment.transposed());
    CHECK(circuit[index].converters.input_range == Approx(input_range).margin(1e-4));
    CHECK(circuit[index].converters.output_range == Approx(output_range).margin(1e-4));
  }
}

TEST_CASE("a fit by channel undoes any gain and bias by channel") {
  nn::Network reference = small_network(Stream(3));
  std::ranges::fill(reference.layers[3].weights.row(0), 0.0F);
  nn::Network drifted = reference;
  for (size_t index = 0; index < drifted.layers.size(); ++index) {
    const int rows = drifted.layers[index].outputs();
    nn::apply_fit(
        {random_values(rows, Stream(4).child(index), 0.1F, 0.6F), random_values(rows, Stream(5).child(index), 0.2F)},
        drifted.layers[index]);
  }
  const auto engine = nn::make_engine({}, random_images(5, Stream(6)));
  REQUIRE(largest_difference(engine->logits(drifted), engine->logits(reference)) > 0.1);
  const std::vector<nn::ChannelFit> fits = nn::fit_channels(reference, drifted, random_images(30, Stream(7)));
  for (size_t index = 0; index < fits.size(); ++index) nn::apply_fit(fits[index], drifted.layers[index]);
  CHECK(largest_difference(engine->logits(drifted), engine->logits(reference)) < 1e-3);
  CHECK(fits[3].gain[0] == 1);
}

}  // namespace fewread
