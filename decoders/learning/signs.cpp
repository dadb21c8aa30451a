#include "decoders/learning/signs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vector_math.hpp"
#include "decoders/constants.hpp"
#include "decoders/learned_chip.hpp"

namespace fewread::decoders {
namespace {

/// These two bound the cost. What this many reads and lines do not show is too small to harm a check.
constexpr int kMostTestedReads = 16;
constexpr int kTestedLines = 64;
constexpr double kOverlapOfRepeat = 0.99;

/// Less the gain and the shift that all the outputs share, and then in units of their mean size. Returns that size.
float standardise(std::vector<float>& residuals, std::span<const float> expected) {
  const auto lines = static_cast<float>(residuals.size());
  const float middle = std::reduce(expected.begin(), expected.end()) / lines;
  const float mean = std::reduce(residuals.begin(), residuals.end()) / lines;
  const float slope = (dot(residuals, expected) - lines * mean * middle) /
                      (energy(expected) - lines * middle * middle * 0.9999F + 1e-30F);
  float size = 1e-30F;
  for (size_t i = 0; i < residuals.size(); ++i) {
    residuals[i] -= mean + slope * (expected[i] - middle);
    size += std::abs(residuals[i]) / lines;
  }
  for (float& residual : residuals) residual = std::clamp(residual / size, -kClipOfResiduals, kClipOfResiduals);
  return size;
}

}  // namespace

void Signs::add_driven_patterns(Direction d, std::span<const float> probe, std::span<const float> residuals,
                                float weight) {
  const Matrix& basis = seen_[opposite(d)].basis;
  const CellModel& cells = reference_.cells();
  std::vector<float> shaped(probe.size());
  for (const Pattern pattern : {Driven1, Driven2, Curve}) {
    // The other direction's reads show a field over these lines more cheaply.
    if (pattern != Curve && seen_[opposite(d)].reads > 0) continue;
    for (int j = 0; j < std::ssize(probe); ++j)
      shaped[j] = probe[j] * (pattern == Curve ? probe[j] * probe[j] - 1 : basis(1 + pattern - Driven1, j));
    if (max_abs(shaped) == 0) continue;
    const int step = std::max(1, static_cast<int>(residuals.size()) / kTestedLines);
    for (int line = 0; line < std::ssize(residuals); line += step) {
      float output = 0;
      for (int plane = 0; plane < std::ssize(cells.planes); ++plane)
        output += cells.count(plane) * dot(cells.planes[plane][d].row(line), shaped);
      seen_[d].patterns.at(pattern).add(weight * output * residuals[line]);
    }
  }
}

void Signs::add(Direction d, std::span<const float> probe, std::span<const float> outputs,
                std::span<const float> expected) {
  OfDirection& own = seen_[d];
  const int lines = static_cast<int>(outputs.size());
  if (own.reads >= kMostTestedReads || lines < kLinesForTypical || std::ssize(probe) < kLinesForTypical) return;
  if (own.basis.empty()) {
    for (const Direction each : kDirections) {
      seen_[each].basis = legendre_basis(3, reference_.shape().outputs(each));
      seen_[each].gains.resize(seen_[each].basis.cols());
      seen_[each].offsets.resize(seen_[each].basis.cols());
    }
  }
  // Probes that overlap share their faults and their cells' fixed errors. A repeat would count those twice in every
  // test, and any overlap would make them pass for a channel's.
  const double drive = energy(probe);
  double overlap = 0;  // the largest cosine
  for (int p = 0; p < own.probes.rows(); ++p) {
    const double product = std::abs(dot(own.probes.row(p), probe));
    if (product > 0) overlap = std::max(overlap, product / std::sqrt(drive * energy(own.probes.row(p))));
  }
  if (overlap > kOverlapOfRepeat) return;
  std::vector<float> residuals(outputs.begin(), outputs.end());
  add_scaled(residuals, -1, expected);
  const float size = standardise(residuals, expected);
  // Without read noise, the residuals are the rounding of the weights, which may be smooth.
  if (!(size > kLeastOutputNoise * reference_.top())) return;
  ++own.reads;
  add_driven_patterns(d, probe, residuals, 1 / size);
  for (const int degree : {1, 2}) {
    Score profile;
    for (int line = 0; line < lines; ++line) {
      const float term = residuals[line] * own.basis(degree, line);
      profile.add(term);
      own.patterns.at(Sensed1 + degree - 1).add(term * expected[line] / size);
    }
    own.shifts += profile.z() * profile.z();
  }

  if (overlap > kOverlap) return;
  own.probes.append(Matrix({1, static_cast<int>(probe.size())}, {probe.begin(), probe.end()}));
  for (int line = 0; line < lines; ++line) {
    own.gains[line].add(residuals[line] * expected[line] / size);
    own.offsets[line].add(residuals[line] / size);
  }
}

bool Signs::any() const {
  for (const Direction d : kDirections) {
    const OfDirection& own = seen_[d];
    if (own.reads == 0) continue;
    if (std::ranges::any_of(own.patterns, [](const Score& score) { return std::abs(score.z()) > kSignScore; }))
      return true;
    // Wilson and Hilferty's normal form of a chi-square.
    const double variance = 1.0 / (9 * own.reads);
    if (std::cbrt(own.shifts / (2 * own.reads)) > 1 - variance + kSignScore * std::sqrt(variance)) return true;
    for (const auto* channels : {&own.gains, &own.offsets}) {
      // Only a channel's error makes the terms of different reads go together.
      Score pairs;
      for (const Score& line : *channels) pairs.add(line.sum * line.sum - line.squares);
      if (pairs.z() > kSignScore) return true;
    }
  }
  return false;
}

}  // namespace fewread::decoders
