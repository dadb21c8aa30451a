#include "studies/setup/deployed_network.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "decoders/probes.hpp"
#include "gpu/device.hpp"
#include "io/files.hpp"
#include "nn/checkpoint.hpp"

namespace fewread::studies {

DeployedNetwork::DeployedNetwork(NetworkSpec spec)
    : spec_(std::move(spec)),
      files_{spec_.checkpoint.empty() ? io::bundled_file(nn::kBundledCheckpoint).string() : spec_.checkpoint},
      network_(nn::load_network(files_[0])) {
  for (const nn::Placement& placement : nn::map_to_tiles(network_, spec_.tile))
    tiles_.push_back({placement, nn::get_tile(network_, placement), network_.layers[placement.layer].positions()});
  constexpr size_t kMostTiles = 20'000;
  if (tiles_.size() > kMostTiles)
    refuse_option("tile", "the network would take {} tiles, and the limit is {}. Give a larger tile.", tiles_.size(),
                  kMostTiles);
  if (spec_.data.empty()) return;
  if (spec_.engine.backend == nn::Backend::Cuda) gpu::require_gpu();
  test_ = nn::load_cifar(spec_.data, nn::ImageSplit::Test, network_.classes());
  images_ = spec_.images.value_or(std::min(spec_.usual_images, test_.count()));
  if (images_ > test_.count())
    refuse_option("images", "{} holds only {} test images. Ask for fewer.", spec_.data, test_.count());
  if (spec_.calibration_images == 0) return;
  training_ = nn::load_cifar(spec_.data, nn::ImageSplit::Train, network_.classes(), spec_.calibration_images);
  std::ranges::copy(nn::cifar_files(spec_.data, network_.classes()), std::back_inserter(files_));
}

std::vector<nn::Placement> DeployedNetwork::placements() const {
  return each<nn::Placement>(tiles_, &DeployedTile::placement);
}

double DeployedNetwork::multiplications() const {
  double total = 0;
  for (const DeployedTile& tile : tiles_) total += static_cast<double>(tile.targets.shape().cells()) * tile.positions;
  return total;
}

void DeployedNetwork::measure_inputs() const {
  std::call_once(measured_, [this] {
    std::vector<drift::TileInputs> all;
    if (has_images()) {
      moments_ = nn::input_moments(network_, placements(), training_);
      for (const nn::InputMoments& moments : moments_) all.emplace_back(moments.mean, moments.second_moment);
    } else {
      for (const DeployedTile& tile : tiles_) all.emplace_back(tile.targets.cols());
    }
    inputs_ = std::move(all);
  });
}

const drift::TileInputs& DeployedNetwork::inputs(size_t tile) const {
  measure_inputs();
  return inputs_.at(tile);
}

const nn::InputMoments* DeployedNetwork::moments(size_t tile) const {
  measure_inputs();
  return has_images() ? &moments_.at(tile) : nullptr;
}

ImageRange DeployedNetwork::slice(size_t index) const {
  if (!has_images()) return {};
  return {static_cast<int>(index % (test_.count() / images_)) * images_, images_};
}

const nn::Engine& DeployedNetwork::engine(ImageRange range) const {
  if (range.first < 0 || range.count < 1 || range.first + range.count > test_.count())
    throw std::invalid_argument("the range is not within the test images");
  const std::scoped_lock lock(engines_mutex_);
  auto& engine = engines_[range];
  if (!engine) {
    const auto pixels = std::span(test_.pixels).subspan(range.first * nn::kImageBytes, range.count * nn::kImageBytes);
    const auto labels = std::span(test_.labels).subspan(range.first, range.count);
    engine = nn::make_engine(spec_.engine, {{pixels.begin(), pixels.end()}, {labels.begin(), labels.end()}});
  }
  return *engine;
}

nn::Network DeployedNetwork::effective(std::span<const Matrix> weights,
                                       std::span<const drift::Correction> corrections) const {
  if (weights.size() != tiles_.size() || (!corrections.empty() && corrections.size() != tiles_.size()))
    throw std::invalid_argument("each tile needs its weights, and all or none a correction");
  nn::Network result = network_;
  for (size_t tile = 0; tile < tiles_.size(); ++tile) {
    const nn::Placement& placement = tiles_[tile].placement;
    nn::put_tile(result, placement, corrections.empty() ? weights[tile] : corrections[tile].applied_to(weights[tile]));
    for (size_t row = 0; !corrections.empty() && row < corrections[tile].bias.size(); ++row)
      result.layers[placement.layer].bias[placement.corner.row + row] += corrections[tile].bias[row];
  }
  return result;
}

nn::Circuit DeployedNetwork::circuit(std::span<const drift::Correction> corrections) const {
  std::call_once(calibrated_, [this] {
    const double adc_range = spec_.converters.adc_range;
    converters_ = nn::calibrate_converters(network_, placements(), training_, spec_.converters.dac_bits,
                                           spec_.converters.adc_bits);
    for (size_t index = 0; adc_range > 0 && index < tiles_.size(); ++index) {
      nn::TileConverters& own = converters_[index].converters;
      own.output_range = static_cast<float>(adc_range * tiles_[index].targets.max_abs() * own.input_range);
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

std::vector<double> DeployedNetwork::hits(ImageRange range, std::span<const Matrix> weights,
                                          std::span<const drift::Correction> corrections) const {
  if (!spec_.converters.any()) return weight_space_hits(range, weights, corrections);
  const nn::Engine& runner = engine(range);
  return runner.hits(runner.logits(effective(weights), circuit(corrections)));
}

std::vector<double> DeployedNetwork::weight_space_hits(ImageRange range, std::span<const Matrix> weights,
                                                       std::span<const drift::Correction> corrections) const {
  const nn::Engine& runner = engine(range);
  return runner.hits(runner.logits(effective(weights, corrections)));
}

}  // namespace fewread::studies
