#include "decoders/bayes/clipping.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <optional>
#include "core/vector_math.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

/// E[Z | Z > bound] for a standard normal Z.
double mean_beyond(double bound) {
  if (bound > 5) return bound + 1 / bound;
  return std::sqrt(2 / std::numbers::pi) * std::exp(-bound * bound / 2) / std::erfc(bound / std::numbers::sqrt2);
}

struct Clipped {
  Line line;
  int read = 0;
  double outward = 0;  ///< the noise's deviation, with the sign of the output
};

}  // namespace

Both<Matrix> fill_clipped(const Evidence& left, const Both<Matrix>& outputs, const Both<OutputRange>& range, float unit,
                          const Noise& noise, const Reference& reference) {
  std::vector<Clipped> clipped;
  Both<Matrix> fills;
  for (const Direction d : kDirections) {
    fills[d] = Matrix(outputs[d].shape());
    for (int p = 0; p < outputs[d].rows(); ++p) {
      if (!range[d].may_clip(max_abs(outputs[d].row(p)))) continue;
      const double deviation =
          std::sqrt(noise.variance(energy(left.probes[d].row(p)))) + kRoundingNoise * reference.top();
      for (int line = 0; line < outputs[d].cols(); ++line) {
        if (range[d].clipped(outputs[d](p, line)))
          clipped.push_back({{d, line}, p, std::copysign(deviation, outputs[d](p, line) * unit)});
      }
    }
  }
  // Filled in as if its line were healthy, an output would speak against a fault that is not yet known. So a cell that
  // plainly stands out on the line counts too.
  constexpr int kRounds = 3;
  const double plain = 4 * std::log(static_cast<double>(left.shape.cells()));
  std::optional<Evidence> filled;
  for (int round = 0; round < kRounds; ++round) {
    bool any = false;
    for (const auto& [line, read, outward] : clipped) {
      float fault = 0;
      if (const BestInput best = filled ? best_input(*filled, line) : BestInput{}; best.score > plain) {
        const Cell cell = Cell::at(line.sensed, line.index, best.input);
        fault = static_cast<float>(filled->correlation(cell) / filled->strength(cell)) * reference.top() *
                left.probes[line.sensed](read, best.input);
        any = true;
      }
      const float rest = left.residuals[line.sensed](read, line.index) - fault;
      fills[line.sensed](read, line.index) = static_cast<float>(outward * mean_beyond(rest / outward)) - rest;
    }
    if (noise.cell == 0 || (filled && !any)) break;
    Both<Matrix> residuals = left.residuals;
    for (const Direction d : kDirections) residuals[d] += fills[d];
    filled = weigh(left.probes, std::move(residuals), noise, reference);
  }
  return fills;
}

}  // namespace fewread::decoders
