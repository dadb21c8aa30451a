#include "studies/network/resnet.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/vector_math.hpp"
#include "decoders/probes.hpp"
#include "gpu/device.hpp"
#include "io/files.hpp"
#include "nn/checkpoint.hpp"

namespace fewread::studies {
namespace {

Scores in_percent(const std::vector<double>& hits) {
  return each<double>(hits, [](double hit) { return 100 * hit; });
}

}  // namespace

Resnet::Resnet(ResnetSpec spec) : spec_(std::move(spec)) {
  name = "the ResNet-9";
  built_in = true;
  files = {spec_.checkpoint.empty() ? io::bundled_file(nn::kBundledCheckpoint).string() : spec_.checkpoint};
  digital_ = nn::load_network(files[0]);
  for (const nn::Convolution& layer : digital_.layers)
    layers.push_back({layer.name, layer.weights.shape(), "", 1.0 * layer.positions()});
  layers.push_back({"classifier", digital_.classifier.shape(), "the last layer"});
  if (spec_.data.empty()) return;
  if (spec_.engine.backend == nn::Backend::Cuda) gpu::require_gpu();
  test_ = nn::load_cifar(spec_.data, nn::ImageSplit::Test, digital_.classes());
  scoring = ScoreKind{"accuracy"};
  samples = spec_.images.value_or(std::min(spec_.usual_images, test_.count()));
  if (samples > test_.count())
    refuse_option("images", "{} holds only {} test images. Ask for fewer.", spec_.data, test_.count());
  frozen["the number of images"] = std::to_string(samples);
  if (spec_.calibration_images == 0) return;
  training_ = nn::load_cifar(spec_.data, nn::ImageSplit::Train, digital_.classes(), spec_.calibration_images);
  calibrated = true;
  std::ranges::copy(nn::cifar_files(spec_.data, digital_.classes()), std::back_inserter(files));
}

std::vector<nn::InputMoments> Resnet::input_moments(const std::vector<nn::Placement>& tiles) const {
  return calibrated ? nn::input_moments(digital_, tiles, training_) : std::vector<nn::InputMoments>();
}

int Resnet::first_sample(size_t slice) const {
  return scoring ? static_cast<int>(slice % (test_.count() / samples)) * samples : 0;
}

const nn::Engine& Resnet::engine(size_t slice) const {
  const size_t first = first_sample(slice);
  const std::scoped_lock lock(engines_mutex_);
  auto& engine = engines_[static_cast<int>(first)];
  if (!engine) {
    const auto pixels = std::span(test_.pixels).subspan(first * nn::kImageBytes, samples * nn::kImageBytes);
    const auto labels = std::span(test_.labels).subspan(first, samples);
    engine = nn::make_engine(spec_.engine, {{pixels.begin(), pixels.end()}, {labels.begin(), labels.end()}});
  }
  return *engine;
}

nn::Network Resnet::acting_as(const ActingLayers& acting) const {
  nn::Network result = digital_;
  for (int index = 0; nn::Convolution& layer : result.layers) {
    Acting own = acting(index++);
    layer.weights = std::move(own.weights);
    if (!own.bias.empty()) add_scaled(layer.bias, 1, own.bias);
  }
  return result;
}

Scores Resnet::score(const ActingLayers& acting, size_t slice) const {
  const nn::Engine& runner = engine(slice);
  return in_percent(runner.hits(runner.logits(acting_as(acting))));
}

nn::Circuit Resnet::circuit(const DeployedNetwork& deployed, std::span<const drift::Correction> corrections) const {
  std::call_once(calibrated_, [&] {
    const double adc_range = spec_.converters.adc_range;
    converters_ = nn::calibrate_converters(digital_, deployed.placements(), training_, spec_.converters.dac_bits,
                                           spec_.converters.adc_bits);
    for (size_t index = 0; adc_range > 0 && index < converters_.size(); ++index) {
      nn::TileConverters& own = converters_[index].converters;
      own.output_range = static_cast<float>(adc_range * deployed.tiles()[index].targets.max_abs() * own.input_range);
    }
  });
  nn::Circuit result = converters_;
  for (size_t index = 0; index < corrections.size(); ++index) {
    const drift::Correction& correction = corrections[index];
    nn::TileCircuit& tile = result.at(index);
    tile.passes = correction.passes;
    tile.bias = correction.bias;
    if (correction.full_patch.empty()) {
      tile.patch = correction.patch;
      tile.directions = correction.directions;
    } else {
      // What a correction makes of a tile of zeros is its digital part.
      tile.patch = correction.applied_to(Matrix(tile.placement.shape));
      tile.directions = one_hot(tile.placement.shape.cols, tile.placement.shape.cols);
    }
  }
  return result;
}

Scores Resnet::score_with_converters(const DeployedNetwork& deployed, std::span<const Acting> uncorrected,
                                     std::span<const drift::Correction> corrections, size_t slice) const {
  const nn::Engine& runner = engine(slice);
  return in_percent(
      runner.hits(runner.logits(acting_as(deployed.layers_of(uncorrected)), circuit(deployed, corrections))));
}

}  // namespace fewread::studies
