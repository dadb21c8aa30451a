#include "nn/calibration.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "core/interrupt.hpp"
#include "nn/cpu/stages.hpp"
#include "nn/sweep.hpp"

namespace fewread::nn {
namespace {

/// Calls visit(tile, input) for each tile and each group of images, layer by layer.
void for_each_tile_input(const Network& network, const std::vector<Placement>& tiles, const Images& images,
                         const std::function<void(size_t, const UnfoldedInput&)>& visit) {
  Sweep sweep(network, images);
  for (int layer = 0; layer < network.layers.size(); ++layer) {
    if (layer > 0) sweep.advance(network.layers[layer - 1]);
    for (size_t group = 0; group < sweep.groups(); ++group) {
      check_interrupt();
      const UnfoldedInput input(sweep.input(group));
      for (size_t tile = 0; tile < tiles.size(); ++tile) {
        if (tiles[tile].layer == layer) visit(tile, input);
      }
    }
  }
}

/// Sums of x and x x^T, in double precision between blocks.
class MomentSums {
 public:
  explicit MomentSums(int size) : size_(size), first_(size), second_(static_cast<size_t>(size) * size) {}

  void add(const Matrix& samples) {
    for (int sample = 0; sample < samples.rows(); ++sample) accumulate(first_.data(), samples.row(sample).data());
    const Matrix lines = samples.transposed();
    const Matrix products = PackedWeights(lines).times(lines);
    for (int row = 0; row < size_; ++row) accumulate(&second_[row * first_.size()], products.row(row).data());
    count_ += samples.rows();
  }

  InputMoments moments(int positions) const {
    InputMoments result{std::vector<float>(size_), Matrix(size_, size_), positions};
    const auto average = [this](double sum) { return static_cast<float>(sum / count_); };
    std::ranges::transform(first_, result.mean.begin(), average);
    std::ranges::transform(second_, result.second_moment.values().begin(), average);
    return result;
  }

 private:
  void accumulate(double* sums, const float* values) const {
#pragma omp simd
    for (int i = 0; i < size_; ++i) sums[i] += values[i];
  }

  int size_;
  double count_ = 0;
  std::vector<double> first_;
  std::vector<double> second_;
};

/// Sums for the regression of y on x, channel by channel.
class Regression {
 public:
  explicit Regression(size_t channels) : x_(channels), y_(channels), xx_(channels), xy_(channels) {}

  void add(const Activations& xs, const Activations& ys) {
    for (int position = 0; position < xs.positions(); ++position) {
      const float* x = xs.at(position);
      const float* y = ys.at(position);
#pragma omp simd
      for (size_t i = 0; i < x_.size(); ++i) {
        x_[i] += x[i];
        y_[i] += y[i];
        xx_[i] += double{x[i]} * x[i];
        xy_[i] += double{x[i]} * y[i];
      }
    }
    count_ += xs.positions();
  }

  ChannelFit fit() const {
    ChannelFit result;
    for (size_t i = 0; i < x_.size(); ++i) {
      const double spread = xx_[i] - x_[i] * x_[i] / count_;
      // A channel that is constant but for rounding says nothing about its gain.
      const double gain = spread > 1e-9 * xx_[i] ? (xy_[i] - x_[i] * y_[i] / count_) / spread : 1;
      result.gain.push_back(static_cast<float>(gain));
      result.bias.push_back(static_cast<float>((y_[i] - gain * x_[i]) / count_));
    }
    return result;
  }

 private:
  double count_ = 0;
  std::vector<double> x_, y_, xx_, xy_;
};

}  // namespace

std::vector<InputMoments> input_moments(const Network& network, const std::vector<Placement>& tiles,
                                        const Images& images) {
  std::map<std::array<int, 3>, size_t> known;
  std::vector<size_t> source;
  std::vector<Placement> distinct;
  std::vector<MomentSums> sums;
  for (const Placement& tile : tiles) {
    const auto [entry, added] = known.try_emplace({tile.layer, tile.corner.col, tile.shape.cols}, distinct.size());
    source.push_back(entry->second);
    if (!added) continue;
    distinct.push_back(tile);
    sums.emplace_back(tile.shape.cols);
  }
  for_each_tile_input(network, distinct, images, [&](size_t tile, const UnfoldedInput& input) {
    input.for_each_block(distinct[tile].corner.col, distinct[tile].shape.cols,
                         [&](int, const Matrix& samples) { sums[tile].add(samples); });
  });
  std::vector<InputMoments> result(tiles.size());
  for (size_t tile = 0; tile < tiles.size(); ++tile) {
    result[tile] = sums[source[tile]].moments(network.layers.at(tiles[tile].layer).positions());
  }
  return result;
}

Circuit calibrate_converters(const Network& network, const std::vector<Placement>& tiles, const Images& images,
                             int dac_bits, int adc_bits) {
  Circuit circuit;
  std::vector<PackedWeights> weights;
  for (const Placement& tile : tiles) {
    circuit.push_back({.placement = tile, .converters = {dac_bits, adc_bits}});
    weights.emplace_back(get_tile(network, tile));
  }
  for_each_tile_input(network, tiles, images, [&](size_t tile, const UnfoldedInput& input) {
    TileConverters& converters = circuit[tile].converters;
    input.for_each_block(tiles[tile].corner.col, tiles[tile].shape.cols, [&](int, const Matrix& samples) {
      converters.input_range = std::max(converters.input_range, samples.max_abs());
      converters.output_range = std::max(converters.output_range, weights[tile].times(samples).max_abs());
    });
  });
  return circuit;
}

std::vector<ChannelFit> fit_channels(const Network& reference, const Network& drifted, const Images& images) {
  const auto shape = [](const Convolution& layer) { return std::pair(layer.weights.shape(), layer.pooled); };
  if (!std::ranges::equal(reference.layers, drifted.layers, {}, shape, shape)) {
    throw std::invalid_argument("the two networks have different layers");
  }
  Sweep wanted(reference, images);
  Sweep actual(drifted, images);
  std::vector<ChannelFit> fits;
  for (size_t index = 0; index < reference.layers.size(); ++index) {
    const Convolution& target = reference.layers[index];
    Convolution layer = drifted.layers[index];
    Regression regression(layer.outputs());
    const PackedConvolution packed_target(target);
    const PackedConvolution packed_layer(layer);
    for (size_t group = 0; group < wanted.groups(); ++group) {
      regression.add(actual.sums(packed_layer, group), wanted.sums(packed_target, group));
    }
    ChannelFit& fit = fits.emplace_back(regression.fit());
    for (int row = 0; row < layer.outputs(); ++row) fit.bias[row] += target.bias[row] - layer.bias[row];
    if (index + 1 == reference.layers.size()) break;
    apply_fit(fit, layer);
    wanted.advance(target);
    actual.advance(layer);
  }
  return fits;
}

void apply_fit(const ChannelFit& fit, Convolution& layer) {
  for (int row = 0; row < layer.outputs(); ++row) {
    const float gain = fit.gain.at(row);
    for (float& weight : layer.weights.row(row)) weight *= gain;
    layer.bias[row] += fit.bias.at(row);
  }
}

}  // namespace fewread::nn
