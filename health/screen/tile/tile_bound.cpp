#include "health/screen/tile/tile_bound.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/statistics.hpp"
#include "decoders/noise.hpp"

namespace fewread::health {
namespace {

/// The Walsh-Hadamard transform down each column, divided by the number of rows.
Matrix group_sums(Matrix reads) {
  for (int half = 1; half < reads.rows(); half *= 2) {
    for (int p = 0; p < reads.rows(); ++p) {
      if ((p & half) != 0) continue;
      for (int line = 0; line < reads.cols(); ++line) {
        const float other = reads(p + half, line);
        reads(p + half, line) = reads(p, line) - other;
        reads(p, line) += other;
      }
    }
  }
  reads *= 1 / static_cast<float>(reads.rows());
  return reads;
}

/// The most that the mean of an ADC's output differs from its input, under normal noise. The rounding error is a
/// sawtooth, whose harmonic k has the amplitude step / (pi k) and is damped by at least q^k.
double rounding_bias(double step, double noise_variance) {
  if (step == 0) return 0;
  const double q = std::exp(-2 * std::numbers::pi * std::numbers::pi * noise_variance / (step * step));
  return step * std::min(0.5, -std::log1p(-q) / std::numbers::pi);
}

/// Fewer driven lines add less noise.
Direction quieter_direction(const Reader& reader) {
  const bool wide = reader.shape().cols > reader.shape().rows;
  return wide && !reader.forward_only() ? Direction::Transposed : Direction::Forward;
}

}  // namespace

BoundTest::BoundTest(const Reader& reader, const Reference& reference, const HealthyNoise& noise, int reads,
                     double false_alarm_rate, Stream stream, const std::set<int>* only)
    : reference_(reference), direction_(quieter_direction(reader)), range_(reader.range(direction_)) {
  draw_probes(noise, reads, stream, only);
  expected_ = reference.expected(direction_, probes_);
  set_bounds(noise, false_alarm_rate, only != nullptr);
}

void BoundTest::draw_probes(const HealthyNoise& noise, int reads, Stream stream, const std::set<int>* only) {
  const Shape shape = reference_.shape();
  const int inputs = shape.inputs(direction_);
  groups_.assign(inputs, -1);
  probes_ = Matrix(reads, inputs);
  Draws draws(stream);
  unsigned dealt = 0;
  for (const std::int64_t drawn : draws.distinct(inputs, inputs)) {
    const auto input = static_cast<int>(drawn);
    if (only != nullptr && !only->contains(input)) continue;
    int line = 0;
    while (line < shape.outputs(direction_) && std::isinf(noise.fixed[Cell::at(direction_, line, input)])) ++line;
    if (line == shape.outputs(direction_)) {
      unwatched_ += line;
      continue;
    }
    const unsigned group = dealt++ % reads;
    groups_[input] = static_cast<int>(group);
    const unsigned sign = draws() % 2;
    for (int p = 0; p < reads; ++p) probes_(p, input) = (std::popcount(group & p) + sign) % 2 == 0 ? 1 : -1;
  }
}

void BoundTest::set_bounds(const HealthyNoise& noise, double false_alarm_rate, bool chosen) {
  const int reads = probes_.rows();
  const int lines = expected_.cols();
  Matrix fixed(reads, lines);
  std::vector<int> members(reads);
  double driven = 0;
  for (int input = 0; input < probes_.cols(); ++input) {
    if (groups_[input] < 0) continue;
    ++members[groups_[input]];
    ++driven;
    for (int line = 0; line < lines; ++line)
      fixed(groups_[input], line) += noise.fixed[Cell::at(direction_, line, input)];
  }

  // Stored reads bring their own noise and rounding.
  const double checks = reference_.measured() ? 2 : 1;
  const double analog = noise.cell * driven + noise.output;
  const double in_floats = driven * std::pow(kRoundingNoise * reference_.top(), 2);
  const double fresh = (checks * (analog + std::pow(range_.step, 2) / 12) + in_floats) / reads;
  const double bias =
      checks * (noise.conversions > 1 ? noise.conversions * range_.step / 2 : rounding_bias(range_.step, analog));
  const double sums_in_line = chosen ? probes_.cols() : std::clamp<double>(driven, 1, reads);
  z_ = two_sided_threshold(false_alarm_rate / (sums_in_line * lines));
  const double margin = two_sided_threshold(2 * kEscapeChance);

  bounds_ = sizes_ = Matrix(reads, lines, INFINITY);
  for (int line = 0; line < lines; ++line) {
    double largest = 0;
    for (int group = 0; group < reads; ++group) {
      const double deviation = std::sqrt(fresh + fixed(group, line));
      if (std::isinf(deviation)) unwatched_ += members[group];
      if (std::isinf(deviation) || members[group] == 0) continue;
      bounds_(group, line) = static_cast<float>(z_ * deviation + bias);
      sizes_(group, line) = static_cast<float>((z_ + margin) * deviation + 2 * bias);
      largest = std::max<double>(largest, sizes_(group, line));
    }
    if (largest == 0) continue;
    const double factor = size_despite_clipping(line, largest) / largest / noise.least_kept[direction_];
    for (int group = 0; group < reads; ++group) sizes_(group, line) *= static_cast<float>(factor);
    ruled_out_ = std::max(ruled_out_, largest * factor);
  }
  if (unwatched_ == reference_.shape().cells()) ruled_out_ = INFINITY;
}

/// A fault is counted only in the reads that have room for it below the ADC's limit.
double BoundTest::size_despite_clipping(int line, double size) const {
  for (int counted = expected_.rows();;) {
    const double needed = size * expected_.rows() / counted;
    int roomy = 0;
    for (int p = 0; p < expected_.rows(); ++p) roomy += std::abs(expected_(p, line)) + needed <= range_.limit ? 1 : 0;
    if (roomy == 0) return INFINITY;
    if (roomy >= counted) return needed;
    counted = roomy;
  }
}

double BoundTest::run(Reader& reader) {
  Matrix residuals = reader.read(direction_, probes_);
  for (size_t n = 0; n < residuals.values().size(); ++n)
    residuals.values()[n] -= std::clamp(expected_.values()[n], -range_.limit, range_.limit);
  sums_ = group_sums(std::move(residuals));
  double largest = 0;
  for (size_t n = 0; n < sums_.values().size(); ++n)
    largest = std::max<double>(largest, std::abs(sums_.values()[n]) / bounds_.values()[n]);
  return largest;
}

double BoundTest::excess_noise() const {
  constexpr size_t kLeastSums = 32;
  std::vector<double> scores;
  for (size_t n = 0; n < sums_.values().size(); ++n) {
    if (std::isfinite(bounds_.values()[n])) scores.push_back(z_ * std::abs(sums_.values()[n]) / bounds_.values()[n]);
  }
  return scores.size() < kLeastSums ? 1 : std::max(1.0, median(std::move(scores)) / two_sided_threshold(0.5));
}

}  // namespace fewread::health
