#include "chip/commissioning.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/random.hpp"
#include "core/vector_math.hpp"

namespace fewread::chip {
namespace {

Matrix identity(int lines) {
  Matrix probes(lines, lines);
  for (int line = 0; line < lines; ++line) probes(line, line) = 1;
  return probes;
}

/// Sylvester's matrix with random signs on its columns, so that no probe drives every line the same way.
Matrix signed_hadamard(int lines) {
  std::vector<float> signs(lines);
  Stream(0).child("commissioning").fill_signs(signs);
  Matrix probes(static_cast<int>(std::bit_ceil(static_cast<unsigned>(lines))), lines);
  for (int p = 0; p < probes.rows(); ++p) {
    for (int j = 0; j < lines; ++j)
      probes(p, j) = std::popcount(static_cast<unsigned>(p & j)) % 2 == 0 ? signs[j] : -signs[j];
  }
  return probes;
}

/// An offset enters each phase, and is scaled with that phase's outputs.
void add_offsets(Matrix& outputs, float sign, const std::vector<float>& offsets, const Matrix& probes,
                 const Chip& chip) {
  const Quantiser dac = Quantiser::of(chip.converters.dac_bits, 1);
  for (int p = 0; p < probes.rows(); ++p) {
    const std::vector<float> factors =
        chip.inputs.splits(probes.cols()) ? chip.inputs.split(probes.row(p), dac.step).factors : std::vector{1.0F};
    add_scaled(outputs.row(p), sign * std::reduce(factors.begin(), factors.end()), offsets);
  }
}

/// Both directions measure the same cells, behind a gain on each row and one on each column. This fits those gains in
/// turn, and gives each direction the mean of the two measurements. Returns how much that shrinks the error.
float pool_directions(Both<Matrix>& weights, float error) {
  const Shape shape = weights.forward.shape();
  Both<std::vector<float>> gains{std::vector<float>(shape.rows, 1), std::vector<float>(shape.cols, 1)};
  for (int round = 0; round < 4; ++round) {
    const Direction d = kDirections.at(round % 2);
    // The prior keeps the gain of an empty line at 1, and the noise's own square is taken out of the others'.
    std::vector<double> products(shape.outputs(d), 1e-30 + 8.0 * error * error * shape.inputs(d));
    std::vector<double> squares = products;
    for (int i = 0; i < shape.rows; ++i) {
      for (int j = 0; j < shape.cols; ++j) {
        const Cell cell{i, j};
        const float own = weights.forward[cell] * gains[opposite(d)][cell.input(d)];
        products[cell.output(d)] += own * weights.transposed[cell];
        squares[cell.output(d)] += own * own - error * error;
      }
    }
    for (int line = 0; line < shape.outputs(d); ++line)
      gains[d][line] = static_cast<float>(products[line] / squares[line]);
  }
  // A dead channel has nothing to give or to take.
  for (int i = 0; i < shape.rows; ++i) {
    for (int j = 0; j < shape.cols; ++j) {
      const float gain = gains.forward[i] * gains.transposed[j];
      if (gain < 0.3F || gain > 3) continue;
      weights.forward(i, j) = (weights.forward(i, j) + gain * weights.transposed(i, j)) / (1 + gain * gain);
      weights.transposed(i, j) = gain * weights.forward(i, j);
    }
  }
  return std::sqrt(0.5F);
}

}  // namespace

void Commissioning::remove(std::span<const Change> faults) {
  for (const Direction d : kDirections) {
    for (const Change& fault : weights[d].empty() ? faults.first(0) : faults) weights[d][fault.cell] -= fault.by;
  }
}

void Commissioning::forget(std::span<const Cell> cells, const Reference& then) {
  const Matrix modelled = acting_weights(then);
  for (const Direction d : kDirections) {
    if (weights[d].empty()) continue;
    std::vector<double> products(modelled.shape().outputs(d), 1e-30);
    std::vector<double> squares = products;
    for (const Cell cell : all_cells(modelled.shape())) {
      products[cell.output(d)] += weights[d][cell] * modelled[cell];
      squares[cell.output(d)] += modelled[cell] * modelled[cell];
    }
    for (const Cell cell : cells)
      weights[d][cell] = static_cast<float>(products[cell.output(d)] / squares[cell.output(d)]) * modelled[cell];
  }
}

Matrix acting_weights(const Reference& reference) {
  return reference.expected(Direction::Forward, identity(reference.shape().cols)).transposed();
}

ZeroedReader::ZeroedReader(Reader& reader, Direction direction, const Chip& believed)
    : reader_(reader), direction_(direction), believed_(believed) {
  const Matrix idle = reader.read(direction, Matrix(1, reader.shape().inputs(direction)), kOffsetReads);
  offsets_.assign(idle.values().begin(), idle.values().end());
}

Measured ZeroedReader::read(const Matrix& probes, int repeats) const {
  const int first = repeats / 2;
  Matrix outputs = reader_.read(direction_, probes, first);
  Matrix difference = reader_.read(direction_, probes, repeats - first);
  difference -= outputs;
  add_scaled(outputs.values(), static_cast<float>(repeats - first) / static_cast<float>(repeats), difference.values());
  add_offsets(outputs, -1, offsets_, probes, believed_);
  // Rounding that noise does not stir is the same in each repeat.
  const double fresh = energy(difference.values()) / static_cast<double>(difference.values().size()) * first *
                       (repeats - first) / repeats / repeats;
  return {std::move(outputs), std::max(fresh, std::pow(reader_.range(direction_).step, 2) / 12 - fresh * repeats)};
}

Measured ZeroedReader::read_weights(int repeats, bool all_at_once) const {
  const int lines = reader_.shape().inputs(direction_);
  const Matrix probes = all_at_once ? signed_hadamard(lines) : identity(lines);
  const float times_driven = all_at_once ? static_cast<float>(probes.rows()) : 1;
  const Measured outputs = read(probes, repeats);
  Matrix by_input = PackedMatrix(outputs.values).multiply(Direction::Transposed, probes.transposed());
  by_input *= 1 / times_driven;
  return {direction_ == Direction::Forward ? by_input.transposed() : std::move(by_input),
          outputs.variance / times_driven};
}

Commissioning commission(Reader& reader, const Chip& believed, int repeats) {
  const std::int64_t before = reader.reads();
  Commissioning found;
  for (const Direction d : kDirections) {
    if (d == Direction::Transposed && reader.forward_only()) continue;
    const ZeroedReader zeroed(reader, d, believed);
    Measured weights = zeroed.read_weights(repeats, believed.noisy_outputs());
    found.offsets[d] = zeroed.offsets();
    found.error = std::max(found.error, static_cast<float>(std::sqrt(weights.variance)));
    found.weights[d] = std::move(weights.values);
  }
  if (!reader.forward_only()) found.error *= pool_directions(found.weights, found.error);
  found.reads = static_cast<int>(reader.reads() - before);
  return found;
}

CommissionedReference::CommissionedReference(const Commissioning& measured, const Reference& then,
                                             std::shared_ptr<const Reference> now, Chip believed)
    : now_(std::move(now)), believed_(std::move(believed)), offsets_(measured.offsets), cells_(now_->cells()) {
  // A device's error shrinks with its conductance: by the slope of its expected value now on that of then.
  const std::span<const float> before = then.cells().planes[0].forward.values();
  const std::span<const float> after = cells_.planes[0].forward.values();
  const double count = static_cast<double>(before.size());
  const double mean = std::reduce(before.begin(), before.end(), 0.0) / count;
  const double variance = energy(before) - count * mean * mean;
  const auto lasting =
      static_cast<float>(variance > 1e-4 * energy(before)
                             ? (dot(before, after) - mean * std::reduce(after.begin(), after.end(), 0.0)) / variance
                             : 1);
  spread_ = std::hypot(now_->spread(), lasting * measured.error);

  const Matrix modelled = acting_weights(then);
  for (const Direction d : kDirections) {
    if (measured.weights[d].empty()) continue;
    Matrix departure = measured.weights[d];
    departure -= modelled;
    departure *= lasting;
    departures_[d].emplace(departure);
    if (d == Direction::Transposed) continue;
    // The device that holds the weight is taken to have the error, so its way to a rail is known better.
    for (int i = 0; i < departure.rows(); ++i) {
      for (int j = 0; j < departure.cols(); ++j) {
        const int plane = believed_.layout.planes() > 1 && modelled(i, j) < 0 ? 1 : 0;
        cells_.planes[plane].forward(i, j) +=
            departure(i, j) / (cells_.count(plane) * std::max(cells_.reach_at(plane, {i, j}), 0.1F));
      }
    }
  }
  for (Both<Matrix>& plane : cells_.planes) plane.transposed = plane.forward.transposed();
}

Matrix CommissionedReference::expected(Direction direction, const Matrix& probes) const {
  Matrix outputs = now_->expected(direction, probes);
  const std::optional<PackedMatrix>& departure = departures_[direction];
  if (!departure) refuse("this tile was commissioned with forward reads alone. Add --forward-only.");
  Matrix applied = probes;
  std::ranges::transform(applied.values(), applied.values().begin(), Quantiser::of(believed_.converters.dac_bits, 1));
  outputs += departure->multiply(direction, believed_.inputs.curved(applied));
  add_offsets(outputs, 1, offsets_[direction], applied, believed_);
  return outputs;
}

}  // namespace fewread::chip
