#include "nn/sweep.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "nn/cpu/stages.hpp"

namespace fewread::nn {

Sweep::Sweep(const Network& network, const Images& images) {
  constexpr int kGroupImages = 24;
  validate(network);
  if (images.count() < 1 || images.count() > kMaxSweepImages) {
    refuse("calibration takes 1 to {} training images, not {}. Ask for a number in that range.", kMaxSweepImages,
           images.count());
  }
  for (const Convolution& layer : network.layers) shortcuts_.push_back(layer.shortcut);
  for (int first = 0; first < images.count(); first += kGroupImages) {
    normalise(network, images, first, std::min(kGroupImages, images.count() - first),
              groups_.emplace_back().emplace_back());
  }
}

const Activations& Sweep::sums(const PackedConvolution& layer, size_t group) {
  if (layer.inputs != input(group).channels()) throw std::invalid_argument("the layer does not fit the sweep");
  layer.sums(input(group), sums_, scratch_);
  return sums_;
}

void Sweep::advance(const Convolution& layer) {
  const auto index = static_cast<int>(groups_[0].size()) - 1;
  if (layer.shortcut != shortcuts_.at(index) || layer.inputs() != input(0).channels()) {
    throw std::invalid_argument("the layer does not fit the sweep");
  }
  const PackedConvolution packed(layer);
  for (std::vector<Activations>& maps : groups_) {
    check_interrupt();
    maps.emplace_back();
    packed.apply(maps[index], layer.shortcut ? &maps[*layer.shortcut] : nullptr, maps.back(), scratch_);
    for (int earlier = 0; earlier <= index; ++earlier) {
      if (std::find(shortcuts_.begin() + index + 1, shortcuts_.end(), earlier) == shortcuts_.end()) maps[earlier] = {};
    }
  }
}

}  // namespace fewread::nn
