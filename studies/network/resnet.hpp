// The built-in network: a ResNet-9 on CIFAR's images, with its own engines.
#pragma once

#include <map>

#include "chip/converters.hpp"
#include "nn/engine.hpp"
#include "studies/network/deployed_network.hpp"

namespace fewread::studies {

struct ResnetSpec {
  std::string checkpoint;     ///< empty for the bundled one
  std::string data;           ///< the folder of CIFAR; empty for no accuracy
  std::optional<int> images;  ///< in a slice
  int usual_images = 1000;    ///< without that, where there are so many
  int calibration_images = 0;
  nn::EngineSpec engine;
  chip::Converters converters;  ///< at inference; with none, accuracy is in weight space
};

/// Construction reads and checks the files. Any number of threads may call it, and each call runs on the calling
/// thread.
class Resnet final : public Network {
 public:
  explicit Resnet(ResnetSpec spec);

  const ResnetSpec& spec() const { return spec_; }
  const nn::Network& digital() const { return digital_; }

  Matrix weights(int layer) const override { return digital_.layers.at(layer).weights; }
  std::vector<nn::InputMoments> input_moments(const std::vector<nn::Placement>& tiles) const override;
  /// In weight space, whatever the converters.
  Scores score(const ActingLayers& acting, size_t slice) const override;
  /// Slices do not overlap until the test set is used up. Then they start again.
  int first_sample(size_t slice) const override;

  nn::Network acting_as(const ActingLayers& acting) const;
  const nn::Engine& engine(size_t slice) const;
  /// The converters of every tile of `deployed`, which holds this network, with these corrections or none.
  nn::Circuit circuit(const DeployedNetwork& deployed, std::span<const drift::Correction> corrections) const;
  Scores score_with_converters(const DeployedNetwork& deployed, std::span<const Acting> uncorrected,
                               std::span<const drift::Correction> corrections, size_t slice) const;

 private:
  ResnetSpec spec_;
  nn::Network digital_;
  nn::Images test_;
  nn::Images training_;

  mutable std::once_flag calibrated_;
  mutable nn::Circuit converters_;
  mutable std::mutex engines_mutex_;
  mutable std::map<int, std::unique_ptr<nn::Engine>> engines_;  ///< by first image
};

}  // namespace fewread::studies
