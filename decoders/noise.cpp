#include "decoders/noise.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/probes.hpp"

namespace fewread {
namespace {

double rounding_variance(const Reference& reference) { return std::pow(kRoundingNoise * reference.top(), 2); }

double variance_of_repeats(Reader& reader, const Matrix& probes) {
  Matrix difference = reader.read(Direction::Forward, probes);
  difference -= reader.read(Direction::Forward, probes);
  return energy(difference.values()) / (2.0 * static_cast<double>(difference.values().size()));
}

}  // namespace

Noise measure_noise(Reader& reader, const Reference& reference, bool sense_output, Stream stream) {
  const int inputs = reader.shape().cols;
  const double dense = variance_of_repeats(reader, random_signs(sense_output ? 2 : 4, inputs, stream));
  Noise noise{.cell = dense / inputs, .fixed = std::pow(reference.spread(), 2)};
  if (sense_output) {
    const double single = variance_of_repeats(reader, one_hot(2, inputs));
    noise.cell = std::max(0.0, (dense - single) / (inputs - 1));
    // Noise far below a converter's step does not show in repeats, but the rounding is there all the same.
    noise.output = std::max(single - noise.cell, std::pow(reader.range(Direction::Forward).step, 2) / 12);
  }
  if (reference.measured()) noise = {2 * noise.cell, 2 * noise.output, noise.fixed};
  noise.fixed = std::max(noise.fixed, rounding_variance(reference));
  return noise;
}

Noise noise_of_residuals(const Probes& probes, const Both<Matrix>& residuals, const Reference& reference) {
  std::vector<double> squares;
  for (const Direction direction : kDirections) {
    for (int p = 0; p < probes[direction].rows(); ++p) {
      const double drive = energy(probes[direction].row(p));
      if (drive == 0) continue;
      for (const double residual : residuals[direction].row(p)) squares.push_back(residual * residual / drive);
    }
  }
  return {.cell = squares.empty() ? 0 : median(std::move(squares)) / kMedianOfSquaredNormal,
          .fixed = rounding_variance(reference)};
}

Both<Matrix> expected_of(const Probes& probes, const Reference& reference) {
  Both<Matrix> expected;
  for (const Direction direction : kDirections) {
    if (probes[direction].rows() > 0) expected[direction] = reference.expected(direction, probes[direction]);
  }
  return expected;
}

Both<Matrix> residuals_of(const Readings& readings, const Reference& reference) {
  return residuals_of(readings, expected_of(readings.probes, reference));
}

Both<Matrix> residuals_of(const Readings& readings, const Both<Matrix>& expected) {
  Both<Matrix> residuals = readings.outputs;
  for (const Direction direction : kDirections) {
    if (readings.probes[direction].rows() == 0) continue;
    residuals[direction] -= expected[direction];
    if (std::isinf(readings.range[direction].limit)) continue;
    const std::span<const float> outputs = readings.outputs[direction].values();
    for (size_t n = 0; n < outputs.size(); ++n) {
      float& residual = residuals[direction].values()[n];
      if (readings.range[direction].clipped(outputs[n]) && (residual < 0) != (outputs[n] < 0)) residual = 0;
    }
  }
  return residuals;
}

}  // namespace fewread
