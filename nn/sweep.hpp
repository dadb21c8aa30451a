#pragma once

#include <optional>
#include <vector>

#include "nn/cifar.hpp"
#include "nn/cpu/convolution.hpp"

namespace fewread::nn {

/// A sweep keeps a layer's inputs for all its images, about 0.4 MB each for ResNet-9.
inline constexpr int kMaxSweepImages = 5000;

/// Takes images through a network one layer at a time, on the calling thread. The caller supplies each layer, and so
/// may choose its weights after seeing its inputs.
class Sweep {
 public:
  /// Stands before the first layer. Refuses more than kMaxSweepImages.
  Sweep(const Network& network, const Images& images);

  /// The images are held in this many groups.
  size_t groups() const { return groups_.size(); }
  /// What the next layer receives.
  const Activations& input(size_t group) const { return groups_[group].back(); }
  /// W x without the bias, for a candidate for the next layer. It lasts until the next call.
  const Activations& sums(const PackedConvolution& layer, size_t group);
  /// Passes through the next layer, which has the network's shape and any weights.
  void advance(const Convolution& layer);

 private:
  std::vector<std::optional<int>> shortcuts_;
  std::vector<std::vector<Activations>> groups_;  ///< the inputs so far; those no longer needed are empty
  Activations sums_;
  ConvolutionScratch scratch_;
};

}  // namespace fewread::nn
