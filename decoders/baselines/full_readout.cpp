#include <algorithm>
#include <bit>
#include <cmath>

#include "core/packed_matrix.hpp"
#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/builtin.hpp"
#include "decoders/evidence.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

constexpr double kReadoutFalseAlarms = 0.05;

double limit_of_noise(double error, Shape shape) {
  return error * two_sided_threshold(kReadoutFalseAlarms / static_cast<double>(shape.cells()));
}

/// Each cell's deviation, with a row for each driven line: the inverse of a square set of orthogonal probes.
Matrix invert(const Matrix& probes, const Matrix& residuals) {
  const Matrix signatures = probes.transposed();
  Matrix deviations = PackedMatrix(residuals).multiply(Direction::Transposed, signatures);
  for (int j = 0; j < deviations.rows(); ++j) {
    const float scale = 1 / energy(signatures.row(j));
    for (float& value : deviations.row(j)) value *= scale;
  }
  return deviations;
}

class FullReadout final : public FixedDecoder {
 public:
  explicit FullReadout(const Settings& design)
      : direction_(design.text("direction") == "forward" ? Direction::Forward : Direction::Transposed),
        hadamard_(design.text("probes") == "hadamard"),
        knows_rails_(design.text("test") == "rails"),
        repeats_(design.count("repeats")) {}

  int repeats() const override { return repeats_; }

  Probes design(Shape shape, Stream /*stream*/) const override {
    const int lines = shape.inputs(direction_);
    Probes probes;
    probes[direction_] = hadamard_ ? hadamard(lines) : one_hot(lines, lines);
    return probes;
  }

  FaultMap decode(const Readings& readings, const Reference& reference, const Request& request) const override {
    const Matrix& probes = readings.probes[direction_];
    if (probes != design(reference.shape(), Stream(0))[direction_]) {
      refuse("full-readout decodes only its own probes: line after line, driven alone. Use bayes for other probes.");
    }
    Both<Matrix> residuals = residuals_of(readings, reference);
    const Noise noise = request.noise ? *request.noise : noise_of_residuals(readings.probes, residuals, reference);
    const Matrix deviations = hadamard_ ? invert(probes, residuals[direction_]) : std::move(residuals[direction_]);

    const double error = error_of_cell(noise, probes.cols(), readings.repeats);
    const double visible = request.visible * reference.top();
    const double noise_limit = limit_of_noise(error, reference.shape());
    const Cell farthest{reference.shape().rows - 1, reference.shape().cols - 1};
    const auto lowest =
        static_cast<float>(least_listed(noise_limit, error, visible * reference.cells().reach_at(0, farthest)));

    FaultMap map;
    for (int input = 0; input < deviations.rows(); ++input) {
      if (max_abs(deviations.row(input)) <= lowest) continue;
      for (int output = 0; output < deviations.cols(); ++output) {
        const float deviation = deviations(input, output);
        if (std::abs(deviation) <= lowest) continue;
        const Cell cell = Cell::at(direction_, output, input);
        const double visible_here = visible * reference.cells().reach_at(0, cell);
        if (std::abs(deviation) <= least_listed(noise_limit, error, visible_here)) continue;
        const auto explains = [&](const StuckMode& mode) {
          const float stuck = reference.cells().deviation(mode, cell);
          return std::abs(stuck) >= visible_here && std::abs(deviation - stuck) <= 4 * error;
        };
        if (!knows_rails_ || std::ranges::any_of(reference.cells().modes, explains))
          map.cells.push_back({cell, deviation});
      }
    }
    return map;
  }

  ListingChance listing_chance(const Reference& reference, const Request& request) const override {
    const double error = error_of_cell(request.noise.value_or(Noise{}), reference.shape().inputs(direction_), repeats_);
    const double noise_limit = limit_of_noise(error, reference.shape());
    const double visible = request.visible * reference.top();
    return [=, this, &cells = reference.cells()](Cell cell, double deviation) {
      return normal_below((std::abs(deviation) - least_listed(noise_limit, error, visible * cells.reach_at(0, cell))) /
                          error);
    };
  }

 private:
  double error_of_cell(const Noise& noise, int lines, int repeats) const {
    const double reads_of_cell = hadamard_ ? std::bit_ceil(static_cast<unsigned>(lines)) : 1;
    const double fresh = (noise.cell * (hadamard_ ? lines : 1) + noise.output) / (reads_of_cell * repeats);
    return std::sqrt(fresh + noise.fixed);
  }

  double least_listed(double noise_limit, double error, double visible) const {
    // Where the rails decide what is visible, a fault may be measured a little below that.
    return std::max(noise_limit, knows_rails_ ? visible - 4 * error : visible);
  }

  Direction direction_;
  bool hadamard_;
  bool knows_rails_;
  int repeats_;
};

std::vector<Ladder> ladders(const DesignContext& context) {
  const bool transposed = !context.forward_only && context.shape.rows < context.shape.cols;
  std::vector<Ladder> result;
  for (const char* probes : {"one-hot", "hadamard"}) {
    for (const char* test : {"threshold", "rails"}) {
      Ladder& ladder = result.emplace_back();
      for (const int repeats : {1, 2, 3, 4, 8, 16}) {
        ladder.push_back(
            fmt::format("{} {} repeats={} {}", probes, test, repeats, transposed ? "transposed" : "forward"));
      }
    }
  }
  return result;
}

}  // namespace

bool needs_hadamard(const Noise& noise, const Reference& reference, double visible) {
  constexpr int kSampledCells = 512;
  constexpr double kMostLostShare = 0.05;
  if (noise.output <= noise.cell + noise.fixed) return false;
  const double limit = limit_of_noise(std::sqrt(noise.variance(1)), reference.shape());
  const CellModel& cells = reference.cells();
  double possible = 0;
  double lost = 0;
  for (const Cell cell : sample_cells(reference.shape(), kSampledCells)) {
    for (const StuckMode& mode : cells.modes) {
      const double size = std::abs(cells.deviation(mode, cell));
      if (size < visible * reference.top() * cells.reach_at(0, cell)) continue;
      possible += mode.share;
      lost += size < limit ? mode.share : 0;
    }
  }
  return lost > kMostLostShare * possible;
}

Method full_readout_method() {
  return {
      .name = "full-readout",
      .summary = "every cell measured and tested alone",
      .needs_noise = true,
      .design_options = {option::choice("probes", "one line at a time, or all lines by a Hadamard matrix",
                                        {"one-hot", "hadamard"})
                             .by_default("one-hot"),
                         option::integer("repeats", "reads of each probe", 1, 1024).by_default("1"),
                         option::choice("test", "any large deviation, or only one that ends on a rail",
                                        {"threshold", "rails"})
                             .by_default("threshold"),
                         option::choice("direction", "of the reads", {"forward", "transposed"}).by_default("forward")},
      .ladders = ladders,
      .make = [](const Settings& design, const DesignContext&) { return std::make_shared<FullReadout>(design); }};
}

}  // namespace fewread::decoders
