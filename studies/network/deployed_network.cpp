#include "studies/network/deployed_network.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/vector_math.hpp"

namespace fewread::studies {
namespace {

constexpr std::int64_t kMostNetworkTiles = 20'000;

std::int64_t tiles_of(const Layer& layer, Shape tile) {
  const auto across = [](std::int64_t lines, int of_tile) { return (lines + of_tile - 1) / of_tile; };
  return layer.digital.empty() ? across(layer.shape.rows, tile.rows) * across(layer.shape.cols, tile.cols) : 0;
}

void require_few_enough_tiles(const Network& network, Shape tile) {
  const std::int64_t tiles = count_tiles(network, tile);
  if (tiles <= kMostNetworkTiles) return;
  refuse_option("tile", "the network would take {} tiles, and the limit is {}. Give a larger tile{}.", tiles,
                kMostNetworkTiles, network.built_in ? "" : ", or choose some layers with --analog");
}

}  // namespace

const drift::TileInputs& InputStatistics::for_drift() const {
  std::call_once(decomposed_, [this] {
    moments() != nullptr ? for_drift_.emplace(moments_.mean, moments_.second_moment) : for_drift_.emplace(inputs_);
  });
  return *for_drift_;  // NOLINT(bugprone-unchecked-optional-access)
}

const repair::InputMetric& InputStatistics::metric() const {
  std::call_once(inverted_, [this] {
    Matrix unknown(inputs_, inputs_, 1);
    for (int input = 0; input < inputs_; ++input) unknown(input, input) += 1;
    metric_.emplace(moments() != nullptr ? moments_.second_moment : unknown);
  });
  return *metric_;  // NOLINT(bugprone-unchecked-optional-access)
}

DeployedNetwork::DeployedNetwork(std::shared_ptr<const Network> network, Shape tile)
    : network_(std::move(network)), tile_(tile) {
  require_few_enough_tiles(*network_, tile);
  for (int index = 0; index < std::ssize(network_->layers); ++index) {
    const Layer& layer = network_->layers[index];
    if (!layer.digital.empty()) continue;
    const Matrix whole = network_->weights(index);
    if (std::isnan(energy(whole.values())) || whole.max_abs() >= 1e12F)
      refuse("{}: layer {} has a weight that is not a number below 1e12, and could overflow. Check it.",
             network_->built_in ? network_->files[0] : network_->name, excerpt(layer.name));
    for (const nn::Placement& placement : nn::map_to_tiles(index, layer.shape, tile)) {
      Matrix targets = whole.block(placement.corner, placement.shape);
      if (targets.max_abs() > 1e-12F) tiles_.push_back({placement, std::move(targets), layer.positions});
    }
  }
  if (tiles_.empty())
    refuse("{}: no layer with weights goes on tiles. Choose some with --analog, such as '.*' for all.", network_->name);
}

double DeployedNetwork::multiplications() const {
  double total = 0;
  for (const DeployedTile& tile : tiles_) total += static_cast<double>(tile.targets.shape().cells()) * tile.positions;
  return total;
}

void DeployedNetwork::add_to(StudyLayout& layout) const {
  layout.inputs = joined({layout.inputs, network_->files});
  layout.implied.insert(network_->frozen.begin(), network_->frozen.end());
}

const InputStatistics& DeployedNetwork::inputs(size_t tile) const {
  std::call_once(measured_, [this] {
    std::vector<nn::Placement> distinct;
    std::map<std::pair<int, int>, size_t> places;  // by layer and first column
    inputs_of_.clear();
    for (const nn::Placement& placement : placements()) {
      const auto [place, fresh] = places.try_emplace({placement.layer, placement.corner.col}, distinct.size());
      if (fresh) distinct.push_back(placement);
      inputs_of_.push_back(place->second);
    }
    std::vector<nn::InputMoments> moments = network_->input_moments(distinct);
    moments.resize(distinct.size());
    for (size_t n = 0; n < distinct.size(); ++n) inputs_.emplace_back(distinct[n].shape.cols, std::move(moments[n]));
  });
  return inputs_[inputs_of_.at(tile)];
}

std::span<const float> DeployedNetwork::output_harms(size_t tile) const {
  std::call_once(weighed_, [this] {
    harms_ = network_->output_harms();
    if (!harms_.empty()) return;
    std::vector<double> energies(network_->layers.size(), 1e-30);
    for (size_t index = 0; index < tiles_.size(); ++index) {
      const InputStatistics& own = inputs(index);
      for (const Cell cell : all_cells(tiles_[index].targets.shape()))
        energies[tiles_[index].placement.layer] += std::pow(tiles_[index].targets[cell], 2) * own.mean_square(cell.col);
    }
    for (const Layer& layer : network_->layers) harms_.emplace_back(layer.shape.rows, 1 / energies[harms_.size()]);
  });
  const nn::Placement& placement = tiles_.at(tile).placement;
  return std::span(harms_[placement.layer]).subspan(placement.corner.row, placement.shape.rows);
}

repair::Stakes DeployedNetwork::stakes(size_t tile) const {
  return {[this, tile]() -> const repair::InputMetric& { return inputs(tile).metric(); },
          [this, tile] { return output_harms(tile); }};
}

double DeployedNetwork::harm(size_t tile, bool scaled_by_output) const {
  const Matrix& targets = tiles_.at(tile).targets;
  const float top = targets.max_abs();
  double of_outputs = 0;
  for (int row = 0; row < targets.rows(); ++row)
    of_outputs += output_harms(tile)[row] * std::pow(scaled_by_output ? max_abs(targets.row(row)) : top, 2);
  double of_inputs = 0;
  for (int col = 0; col < targets.cols(); ++col) of_inputs += inputs(tile).mean_square(col);
  return of_outputs * of_inputs / static_cast<double>(targets.shape().cells());
}

ActingLayers DeployedNetwork::layers_of(std::span<const Acting> tiles) const {
  if (tiles.size() != tiles_.size()) throw std::invalid_argument("each tile needs its weights");
  return [this, tiles](int layer) {
    Acting whole{Matrix(network_->layers.at(layer).shape)};
    for (size_t tile = 0; tile < tiles.size(); ++tile) {
      const nn::Placement& placement = tiles_[tile].placement;
      if (placement.layer != layer) continue;
      whole.weights.put(placement.corner, tiles[tile].weights);
      if (tiles[tile].bias.empty()) continue;
      whole.bias.resize(whole.weights.rows());
      add_scaled(std::span(whole.bias).subspan(placement.corner.row, placement.shape.rows), 1, tiles[tile].bias);
    }
    return whole;
  };
}

Scores DeployedNetwork::digital_score(size_t slice) const {
  return network_->score([this](int layer) { return Acting{network_->weights(layer)}; }, slice);
}

std::int64_t count_tiles(const Network& network, Shape tile) {
  std::int64_t tiles = 0;
  for (const Layer& layer : network.layers) tiles += tiles_of(layer, tile);
  return tiles;
}

Table layer_table(const Network& network, Shape tile) {
  Table table({{"layer", ColumnType::Text},
               {"outputs", ColumnType::Integer},
               {"inputs", ColumnType::Integer},
               {"tiles", ColumnType::Integer},
               {"digital", ColumnType::Text, "why the layer is not on tiles"}});
  for (const Layer& layer : network.layers)
    table.add_row({layer.name, layer.shape.rows, layer.shape.cols, tiles_of(layer, tile), layer.digital});
  return table;
}

Acting corrected(const Matrix& weights, const drift::Correction& correction) {
  return {correction.applied_to(weights), correction.bias};
}

}  // namespace fewread::studies
