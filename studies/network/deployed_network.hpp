// A network on tiles: what the studies of a whole network share.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>

#include "drift/correction.hpp"
#include "drift/inputs.hpp"
#include "repair/upkeep.hpp"
#include "studies/harness/study.hpp"
#include "studies/network/network.hpp"

namespace fewread::studies {

/// Among a study's further tables: where the layers went, and how each fared.
inline constexpr const char* kNetworkTable = "network";
inline constexpr const char* kLayerTable = "layers";

std::int64_t count_tiles(const Network& network, Shape tile);
/// Which layers go on how many tiles, and why the others do not.
Table layer_table(const Network& network, Shape tile);

struct DeployedTile {
  nn::Placement placement;
  Matrix targets;
  double positions = 0;  ///< the times that one sample drives the tile
};

/// What one tile's inputs are like. Each form is worked out on first use, by any thread.
class InputStatistics {
 public:
  /// Without a second moment, the inputs are unknown, as drift::TileInputs takes them.
  InputStatistics(int inputs, nn::InputMoments moments) : inputs_(inputs), moments_(std::move(moments)) {}

  /// Null for unknown inputs.
  const nn::InputMoments* moments() const { return moments_.second_moment.empty() ? nullptr : &moments_; }
  double mean_square(int input) const { return moments() != nullptr ? moments_.second_moment(input, input) : 1; }
  const drift::TileInputs& for_drift() const;
  const repair::InputMetric& metric() const;

 private:
  int inputs_;
  nn::InputMoments moments_;
  mutable std::once_flag decomposed_, inverted_;
  mutable std::optional<drift::TileInputs> for_drift_;
  mutable std::optional<repair::InputMetric> metric_;
};

/// Statistics are made on first use, so a plan may hold one. Any number of threads may call it.
class DeployedNetwork {
 public:
  /// A block of zeros takes no tile. Refuses a network past the limit on tiles, before it reads any weight.
  DeployedNetwork(std::shared_ptr<const Network> network, Shape tile);

  const Network& network() const { return *network_; }
  const std::vector<DeployedTile>& tiles() const { return tiles_; }
  std::vector<nn::Placement> placements() const { return each<nn::Placement>(tiles_, &DeployedTile::placement); }
  bool scored() const { return network_->scoring.has_value(); }
  /// The tiles' multiplications for one sample.
  double multiplications() const;
  Table layer_table() const { return studies::layer_table(*network_, tile_); }
  /// Enters what a claim freezes.
  void add_to(StudyLayout& layout) const;

  const InputStatistics& inputs(size_t tile) const;
  /// The harm of a unit error in each of the tile's outputs. Where the network cannot say, every layer's outputs
  /// matter alike as a whole.
  std::span<const float> output_harms(size_t tile) const;
  repair::Stakes stakes(size_t tile) const;
  /// The mean harm of an error as large as a cell's scale: its output's largest weight, or else the tile's.
  double harm(size_t tile, bool scaled_by_output) const;

  /// From what each tile acts as.
  ActingLayers layers_of(std::span<const Acting> tiles) const;
  Scores score(std::span<const Acting> tiles, size_t slice = 0) const {
    return network_->score(layers_of(tiles), slice);
  }
  Scores digital_score(size_t slice = 0) const;

 private:
  std::shared_ptr<const Network> network_;
  Shape tile_;
  std::vector<DeployedTile> tiles_;

  mutable std::once_flag measured_, weighed_;
  mutable std::deque<InputStatistics> inputs_;
  mutable std::vector<size_t> inputs_of_;          ///< for each tile, its place among those
  mutable std::vector<std::vector<float>> harms_;  ///< by layer and output
};

/// A tile's weights with a correction around them.
Acting corrected(const Matrix& weights, const drift::Correction& correction);

}  // namespace fewread::studies
