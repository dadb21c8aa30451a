#include "sim/simulated_reader.hpp"

#include <cmath>

#include "core/vector_math.hpp"

namespace fewread::sim {

void disturb(std::span<float> outputs, std::span<const float> probe, const Tile& tile, Direction direction, int repeats,
             Stream stream, std::int64_t first) {
  const float top = tile.blueprint().top();
  const chip::Quantiser adc = tile.blueprint().converters(direction).adc;
  // The cells' noise sums to one normal value an output, and without an ADC so does the mean of the repeats.
  const double variance = std::pow(tile.noise().cell, 2) * energy(probe) + std::pow(tile.noise().output, 2);
  std::vector<float> read(outputs.size());
  if (adc.top == 0) {
    stream.child(first).fill_normal(read);
    add_scaled(outputs, static_cast<float>(top * std::sqrt(variance / repeats)), read);
    return;
  }
  const auto deviation = static_cast<float>(top * std::sqrt(variance));
  std::vector<double> sums(outputs.size());
  for (int repeat = 0; repeat < repeats; ++repeat) {
    stream.child(first + repeat).fill_normal(read);
    for (size_t i = 0; i < read.size(); ++i) sums[i] += adc(outputs[i] + deviation * read[i]);
  }
  for (size_t i = 0; i < sums.size(); ++i) outputs[i] = static_cast<float>(sums[i] / repeats);
}

Matrix SimulatedReader::measure(Direction direction, const Matrix& probes, int repeats) {
  repeats_[direction] = repeats;
  const Matrix applied = tile_.blueprint().converters(direction).applied(probes);
  Matrix outputs = tile_.multiply(direction, applied);
  for (int p = 0; p < probes.rows(); ++p) {
    disturb(outputs.row(p), applied.row(p), tile_, direction, repeats, stream_, reads() + std::int64_t{p} * repeats);
  }
  return outputs;
}

}  // namespace fewread::sim
