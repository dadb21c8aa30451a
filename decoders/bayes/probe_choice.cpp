#include "decoders/bayes/probe_choice.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vector_math.hpp"

namespace fewread::decoders {
namespace {

/// Squared amplitudes, at most 1 each, for a total drive.
struct Allocation {
  std::vector<float> squares;
  double resolved = 0;
};

/// Maximises the sum of doubt (1 - exp(-rate square)): Koopman's optimal search, whose solution fills to one level.
Allocation allocate(const Doubts& doubts, float drive, const Noise& noise) {
  const size_t lines = doubts.variance.size();
  const auto variance = static_cast<float>(noise.variance(drive));
  std::vector<float> spans(lines);
  std::vector<float> heights(lines);
  std::vector<float> worth(lines);
  for (size_t j = 0; j < lines; ++j) {
    const float doubt = doubts.variance[j] + 1e-12F;
    const float span = variance / (kResolving * std::max(doubts.power[j] / doubt, 0.005F));
    heights[j] = doubt / span;
    // A line that surely holds a fault has several bits still to give, so it saturates later.
    spans[j] = span * (1 + kDepth * std::min(doubt, 1.0F));
    worth[j] = heights[j] * spans[j];
  }
  log_in_place(heights);

  Allocation allocation{std::vector<float>(lines)};
  float high = std::ranges::max(heights);
  float low = std::ranges::min(heights) - 1 / std::ranges::min(spans);
  for (int step = 0; step < 30; ++step) {
    const float level = step < 29 ? (low + high) / 2 : low;
    for (size_t j = 0; j < lines; ++j) allocation.squares[j] = std::clamp((heights[j] - level) * spans[j], 0.0F, 1.0F);
    (std::reduce(allocation.squares.begin(), allocation.squares.end()) > drive ? low : high) = level;
  }
  for (size_t j = 0; j < lines; ++j) spans[j] = -allocation.squares[j] / spans[j];
  exp_in_place(spans);
  for (size_t j = 0; j < lines; ++j) allocation.resolved += worth[j] * (1 - spans[j]);
  return allocation;
}

std::vector<float> amplitudes(const Doubts& doubts, const Noise& noise) {
  // Without noise at the outputs only the proportions matter, and a total of 1 leaves them free.
  Allocation best = allocate(doubts, 1, noise);
  if (noise.output > 0.1 * (noise.cell + noise.fixed)) {
    for (size_t drive = 3; drive < 3 * doubts.variance.size(); drive *= 3) {
      Allocation wider = allocate(doubts, static_cast<float>(std::min(drive, doubts.variance.size())), noise);
      if (wider.resolved > best.resolved) best = std::move(wider);
    }
  }
  const float largest = max_abs(best.squares);
  for (float& value : best.squares) value = largest > 0 ? std::sqrt(value / largest) : 1;
  return best.squares;
}

/// The same aim where a line is driven in full or not at all: the best number of the most promising lines.
std::vector<float> on_or_off(const Doubts& doubts, const Noise& noise) {
  std::vector<int> order(doubts.variance.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](int j) { return doubts.power[j]; });
  std::pair<double, size_t> best{-1, 0};
  for (size_t count = order.size(); count > 0; count = count * 2 / 3) {
    double resolved = 0;
    for (const int j : std::span(order).first(count)) {
      const double doubt = doubts.variance[j] + 1e-12;
      resolved -=
          doubt * std::expm1(-kResolving * doubts.power[j] / doubt / noise.variance(static_cast<double>(count)));
    }
    best = std::max(best, {resolved, count});
  }
  std::vector<float> sizes(order.size());
  for (const int j : std::span(order).first(best.second)) sizes[j] = 1;
  return sizes;
}

/// Rests the groups of lines whose doubt is not worth a phase.
void rest_idle_groups(InputLimits limits, const Doubts& doubts, std::vector<float>& sizes) {
  const size_t width = limits.group(static_cast<int>(sizes.size()));
  std::vector<float> worth(limits.groups(static_cast<int>(sizes.size())));
  for (size_t j = 0; j < sizes.size(); ++j) worth[j / width] += sizes[j] > 0 ? doubts.variance[j] : 0;
  const float least = kWorthAPhase * std::ranges::max(worth);
  for (size_t j = 0; j < sizes.size(); ++j) sizes[j] = worth[j / width] < least ? 0 : sizes[j];
}

/// For each sensed line, how much of its rival explanations lands on each output value: a sum of Bhattacharyya kernels,
/// exp(-difference^2 / 8 variance), weighted by the roots of their probabilities.
class Crowding {
 public:
  Crowding(int lines, float deviation_of_noise)
      : bin_(std::max(deviation_of_noise, 2 * kReach / kBins)), lines_(lines) {
    for (int offset = 0; offset <= kWidth; ++offset)
      kernel_.at(offset) = std::exp(-std::pow(static_cast<float>(offset) * bin_ / deviation_of_noise, 2.0F) / 8);
  }

  bool has(int line) const { return !lines_[line].empty(); }
  float at(int line, float output) const { return lines_[line][index(output)]; }
  void add(int line, float output, float weight) {
    lines_[line].resize(kBins + 2 * kWidth + 1);
    float* centre = &lines_[line][index(output)];
    for (int offset = -kWidth; offset <= kWidth; ++offset) centre[offset] += weight * kernel_[std::abs(offset)];
  }

 private:
  static constexpr int kBins = 256;
  static constexpr int kWidth = 6;
  static constexpr float kReach = 2;

  int index(float output) const {
    return static_cast<int>(std::clamp(output / bin_ + kBins / 2.0F + 0.5F, 0.0F, 1.0F * kBins)) + kWidth;
  }

  float bin_;
  std::array<float, kWidth + 1> kernel_{};
  std::vector<std::vector<float>> lines_;
};

}  // namespace

Matrix choose_probe(const Posterior& posterior, Direction direction, const Noise& noise, InputLimits limits,
                    Stream stream) {
  const Doubts& doubts = posterior.lines[opposite(direction)];
  const Doubts& sensed = posterior.lines[direction];
  std::vector<float> sizes = limits.one_level ? on_or_off(doubts, noise) : amplitudes(doubts, noise);
  rest_idle_groups(limits, doubts, sizes);
  // With one level, signs are all that can part rivals, and are worth their second phase.
  const bool one_sign = limits.one_sign && !limits.one_level;
  const int inputs = static_cast<int>(sizes.size());
  const auto deviation_of_noise = static_cast<float>(std::sqrt(noise.variance(energy(sizes))));

  std::vector<std::vector<const Candidate*>> on_input(inputs);
  Crowding crowding(static_cast<int>(sensed.faults.size()), deviation_of_noise);
  for (const Candidate& candidate : posterior.candidates) {
    if (candidate.probability > kSettled) continue;
    on_input[candidate.cell.input(direction)].push_back(&candidate);
    // The first rival of every explanation is that the line holds no further fault.
    const int line = candidate.cell.output(direction);
    if (!crowding.has(line)) crowding.add(line, 0, std::sqrt(std::max(0.05F, 1 - sensed.variance[line])));
  }
  std::vector<int> order(inputs);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater<>(), [&](int j) { return doubts.variance[j]; });

  Matrix probe(1, inputs);
  stream.fill_signs(probe.values());
  for (const int j : order) {
    const float first = one_sign ? sizes[j] : probe(0, j) * sizes[j];
    // A lower level parts rivals only where the signal is several times the noise.
    const float steps = sizes[j] * std::sqrt(doubts.power[j] / (doubts.variance[j] + 1e-12F)) / deviation_of_noise;
    const int levels = std::clamp(static_cast<int>(steps), 1, limits.one_level ? 1 : 16);
    std::pair<float, float> best{INFINITY, first};
    for (int option = 0; option < 2 * levels && !on_input[j].empty(); option += one_sign ? 2 : 1) {
      const float level =
          first * (option % 2 == 0 ? 1.0F : -1.0F) * (1 - static_cast<float>(option >> 1) / static_cast<float>(levels));
      float cost = 0;
      for (const Candidate* rival : on_input[j])
        cost += std::sqrt(rival->probability) * crowding.at(rival->cell.output(direction), rival->deviation * level);
      if (cost < best.first) best = {cost, level};
    }
    probe(0, j) = best.second;
    for (const Candidate* rival : on_input[j])
      crowding.add(rival->cell.output(direction), rival->deviation * best.second, std::sqrt(rival->probability));
  }
  const float largest = probe.max_abs();
  for (float& level : probe.values()) level /= largest;
  return probe;
}

}  // namespace fewread::decoders
