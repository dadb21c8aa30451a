#include "repair/day_one.hpp"

#include <algorithm>
#include <cmath>

#include "chip/commissioning.hpp"
#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "repair/cell_code.hpp"

namespace fewread::repair {
namespace {

constexpr int kPatternRepeats = 2;
/// In nats, against a cell being stuck in any one way. Noise alone passes it in fewer than one cell in 100,000.
constexpr double kLeastEvidence = 10;
/// From so many devices on one rail, their median gives the rail.
constexpr size_t kEnoughForRail = 5;

/// The tile with every device at one value.
struct Pattern {
  float value = 0;
  Matrix departures;  ///< of each cell from a healthy one, before the wires
  Matrix variances;
};

Pattern read_pattern(const chip::ZeroedReader& reader, Writer& writer, const chip::Blueprint& believed,
                     const CellCode& code, float value) {
  const Shape shape = believed.shape();
  const std::vector<Cell> cells = all_cells(shape);
  writer.write(cells, Matrix(code.planes(), static_cast<int>(cells.size()), value));
  // With an offset, all the cells have one sign, and reading them at once would fill the converters.
  const bool pairs = believed.layout().encoding == chip::Encoding::Pair;
  Pattern pattern{value, reader.read_weights(kPatternRepeats, pairs && believed.chip().noisy_outputs()).values};

  const chip::Blueprint& array = believed.slices().empty() ? believed : *believed.slices()[0];
  const chip::Crossbar healthy =
      array.wired(Matrix(shape, pairs ? 0 : value), std::vector(array.layout().planes(), Matrix(shape, value)));
  if (healthy.arrays()) pattern.departures -= healthy.arrays()->effective().unpacked();
  if (!healthy.arrays()) add_scaled(pattern.departures.values(), -(pairs ? 0 : value), Matrix(shape, 1).values());
  // Most devices are healthy, so medians give what the model lacks, and the scatter of the healthy ones.
  const auto median_of = [&](const auto& measure) {
    std::vector<double> some;
    for (size_t c = 0; c < cells.size(); c += 1 + cells.size() / 4099)
      some.push_back(measure(pattern.departures[cells[c]]));
    return median(std::move(some));
  };
  const auto common = static_cast<float>(median_of(std::identity()));
  for (float& departure : pattern.departures.values()) departure -= common;
  const double variance = median_of([](float x) { return x * x; }) / kMedianOfSquaredNormal;
  pattern.variances = Matrix(shape, static_cast<float>(variance + std::pow(1e-3 * believed.top(), 2)));
  if (!healthy.arrays()) return pattern;
  const Matrix reach = healthy.arrays()->reach()[0].forward;
  for (const Cell cell : cells) {
    pattern.departures[cell] /= reach[cell];
    pattern.variances[cell] /= reach[cell] * reach[cell];
  }
  return pattern;
}

/// The value at which the device would have to be stuck to give these departures.
double measured_rail(const std::array<Pattern, 2>& patterns, Cell cell, const StuckMode& mode) {
  double sum = 0;
  double weights = 0;
  for (const Pattern& pattern : patterns) {
    sum += (pattern.value + pattern.departures[cell] / mode.scale) / pattern.variances[cell];
    weights += 1 / pattern.variances[cell];
  }
  return sum / weights;
}

}  // namespace

StuckDevices map_stuck_devices(Reader& reader, Writer& writer, const chip::Blueprint& believed) {
  const CellCode code(believed.layout(), believed.top());
  const chip::ZeroedReader zeroed(reader, Direction::Forward, believed.chip());
  const std::array patterns{read_pattern(zeroed, writer, believed, code, code.range().low),
                            read_pattern(zeroed, writer, believed, code, code.range().high)};
  StuckDevices found;
  std::map<float, std::vector<double>> rails;  // as measured, by the believed one
  for (const Cell cell : all_cells(believed.shape())) {
    double most = kLeastEvidence;
    const StuckMode* best = nullptr;
    for (const StuckMode& mode : code.modes()) {
      double evidence = 0;
      for (const Pattern& pattern : patterns) {
        const float signal = mode.scale * (mode.rail - pattern.value);
        evidence += signal * (pattern.departures[cell] - signal / 2) / pattern.variances[cell];
      }
      if (evidence > most) std::tie(most, best) = std::pair(evidence, &mode);
    }
    if (best == nullptr) continue;
    found.emplace_hint(found.end(), cell, *best);
    rails[best->rail].push_back(measured_rail(patterns, cell, *best));
  }
  for (auto& [rail, measured] : rails) measured = {measured.size() >= kEnoughForRail ? median(measured) : rail};
  for (auto& [cell, mode] : found) mode.rail = static_cast<float>(rails[mode.rail][0]);
  return found;
}

}  // namespace fewread::repair
