#include "sim/reading.hpp"

#include <cmath>

#include "chip/slices.hpp"
#include "core/vector_math.hpp"

namespace fewread::sim {
namespace {

/// Turns the exact products of one phase into the mean of its conversions.
void convert(std::span<float> outputs, std::span<const float> drive, const Tile& tile, const ReadOrder& order,
             NoiseAddress noise) {
  const float top = tile.blueprint().top();
  const chip::Quantiser adc = tile.blueprint().converters(order.direction).adc;
  const Channels& channels = tile.channels(order.direction);
  const auto pass_channels = [&](std::span<float> values) {
    for (size_t i = 0; i < channels.gains.size(); ++i) values[i] *= channels.gains[i];
    for (size_t i = 0; i < channels.offsets.size(); ++i) values[i] += channels.offsets[i];
  };
  // The cells' noise sums to one normal value an output, and without an ADC so does the mean of the repeats.
  const double variance = std::pow(tile.noise().cell, 2) * energy(drive) + std::pow(tile.noise().output, 2);
  std::vector<float> read(outputs.size());
  if (adc.top == 0) {
    noise.stream.child(noise.first).fill_normal(read);
    add_scaled(outputs, static_cast<float>(top * std::sqrt(variance / order.repeats)), read);
    pass_channels(outputs);
    return;
  }
  const auto deviation = static_cast<float>(top * std::sqrt(variance));
  std::vector<double> sums(outputs.size());
  for (int repeat = 0; repeat < order.repeats; ++repeat) {
    noise.stream.child(noise.first + repeat).fill_normal(read);
    for (size_t i = 0; i < read.size(); ++i) read[i] = outputs[i] + deviation * read[i];
    pass_channels(read);
    chip::quantise(read, adc);
    for (size_t i = 0; i < read.size(); ++i) sums[i] += read[i];
  }
  for (size_t i = 0; i < sums.size(); ++i) outputs[i] = static_cast<float>(sums[i] / order.repeats);
}

Matrix read_array(const Tile& tile, const Matrix& probes, const ReadOrder& order) {
  const chip::Blueprint& blueprint = tile.blueprint();
  const chip::Inputs& inputs = blueprint.chip().inputs;
  const Direction direction = order.direction;
  if (!inputs.splits(probes.cols())) {
    const Matrix drives = blueprint.driven(direction, probes);
    Matrix outputs = tile.multiply(direction, drives, order.earlier);
    for (int p = 0; p < probes.rows(); ++p) convert(outputs.row(p), drives.row(p), tile, order, order.noise[p]);
    return outputs;
  }
  const Matrix applied = blueprint.converters(direction).applied(probes);
  Matrix outputs(probes.rows(), blueprint.shape().outputs(direction));
  for (int p = 0; p < probes.rows(); ++p) {
    const chip::Phases phases = inputs.split(applied.row(p), blueprint.converters(direction).dac.step);
    const Matrix drives = inputs.curved(phases.drives);
    Matrix parts = tile.multiply(direction, drives, (order.earlier + probes.rows() - 1) * drives.rows());
    for (int k = 0; k < drives.rows(); ++k) {
      const auto [stream, first] = order.noise[p];
      convert(parts.row(k), drives.row(k), tile, order, {k == 0 ? stream : stream.child("phase").child(k), first});
      add_scaled(outputs.row(p), phases.factors[k], parts.row(k));
    }
  }
  return outputs;
}

}  // namespace

Matrix read_tile(const Tile& tile, const Matrix& probes, ReadOrder order) {
  if (tile.slices().empty()) return read_array(tile, probes, order);
  const chip::Blueprint& blueprint = tile.blueprint();
  const std::span<const NoiseAddress> of_tile = order.noise;
  Matrix outputs;
  for (int slice = 0; slice < (order.separate_slices > 0 ? order.separate_slices : blueprint.layout().slices);
       ++slice) {
    std::vector<NoiseAddress> noise;
    for (const auto& [stream, first] : of_tile) noise.push_back({stream.child("slice").child(slice), first});
    order.noise = noise;
    const Tile& array = tile.slices()[slice];
    if (order.separate_slices == 0) {
      chip::add_slice(outputs, read_array(array, probes, order), slice, probes, blueprint.chip(), blueprint.top());
    } else {
      const Matrix own = chip::probes_of_slice(order.direction, probes, slice, blueprint.shape());
      chip::stack_slice(outputs, read_array(array, own, order), order.direction);
    }
  }
  return outputs;
}

}  // namespace fewread::sim
