// A checkpoint on tiles, with its images: what the studies of a whole network share.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>

#include "chip/converters.hpp"
#include "drift/correction.hpp"
#include "drift/inputs.hpp"
#include "nn/calibration.hpp"
#include "nn/engine.hpp"

namespace fewread::studies {

/// Consecutive test images.
struct ImageRange {
  int first = 0;
  int count = 0;

  auto operator<=>(const ImageRange&) const = default;
};

struct DeployedTile {
  nn::Placement placement;
  Matrix targets;
  int positions = 0;  ///< the times that one image drives the tile
};

struct NetworkSpec {
  std::string checkpoint;     ///< empty for the bundled one
  std::string data;           ///< the folder of CIFAR; empty for no accuracy
  std::optional<int> images;  ///< in a slice
  int usual_images = 1000;    ///< without that, where there are so many
  int calibration_images = 0;
  nn::EngineSpec engine;
  Shape tile = nn::kDefaultTile;
  chip::Converters converters;  ///< at inference; with none, accuracy is in weight space
};

/// Construction reads and checks the files. Statistics, converter ranges and engines are made on first use, so a plan
/// may hold one. Any number of threads may call it, and each call runs on the calling thread.
class DeployedNetwork {
 public:
  explicit DeployedNetwork(NetworkSpec spec);

  const NetworkSpec& spec() const { return spec_; }
  const nn::Network& network() const { return network_; }
  const std::vector<DeployedTile>& tiles() const { return tiles_; }
  /// For StudyLayout::inputs.
  const std::vector<std::string>& files() const { return files_; }
  /// The tiles' multiplications for one image.
  double multiplications() const;

  /// From training images alone. Without --data, those of unknown inputs.
  const drift::TileInputs& inputs(size_t tile) const;
  /// What they were made from, for an oracle. Null without --data.
  const nn::InputMoments* moments(size_t tile) const;

  bool has_images() const { return test_.count() > 0; }
  /// The size of a slice: --images or its default, and 0 without --data.
  int images() const { return images_; }
  /// Slices do not overlap until the test set is used up. Then they start again.
  ImageRange slice(size_t index) const;

  /// The network that tiles with these weights act as. There is one correction for each tile, or none at all.
  nn::Network effective(std::span<const Matrix> weights, std::span<const drift::Correction> corrections = {}) const;
  /// For each image 1 where it is classified rightly, and otherwise 0.
  std::vector<double> hits(ImageRange range, std::span<const Matrix> weights,
                           std::span<const drift::Correction> corrections = {}) const;
  /// The same with no converters, whatever the bits.
  std::vector<double> weight_space_hits(ImageRange range, std::span<const Matrix> weights,
                                        std::span<const drift::Correction> corrections = {}) const;

  const nn::Engine& engine(ImageRange range) const;
  /// The converters of every tile, with these corrections or none.
  nn::Circuit circuit(std::span<const drift::Correction> corrections) const;

 private:
  void measure_inputs() const;
  std::vector<nn::Placement> placements() const;

  NetworkSpec spec_;
  std::vector<std::string> files_;
  nn::Network network_;
  std::vector<DeployedTile> tiles_;
  nn::Images test_;
  nn::Images training_;
  int images_ = 0;

  mutable std::once_flag measured_;
  mutable std::vector<nn::InputMoments> moments_;
  mutable std::vector<drift::TileInputs> inputs_;
  mutable std::once_flag calibrated_;
  mutable nn::Circuit converters_;
  mutable std::mutex engines_mutex_;
  mutable std::map<ImageRange, std::unique_ptr<nn::Engine>> engines_;
};

}  // namespace fewread::studies
