#include "health/screen/tile/tile_suspects.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "decoders/check.hpp"
#include "studies/own_tile/known.hpp"
#include "studies/trials/grid.hpp"

namespace fewread::health {
namespace {

/// A rail is known to about this share of the deviation that it gives.
constexpr double kRailDoubt = 0.2;

FaultMap decode_suspects(TileUnderTest& tile, int alarm_reads, Stream stream) {
  Reader& reader = tile.reader();
  const bool stored = tile.reference().measured();
  const Method& method = studies::find_method(stored ? "bayes" : "adaptive", builtin_methods(), reader.forward_only());
  const std::string design = stored ? fmt::format("reads={}", std::max(128, alarm_reads)) : "reads=64 doubt=0.001";
  const auto decoder =
      method.make(method.parse_design(design), {.shape = reader.shape(), .forward_only = reader.forward_only()});
  // The screen proves each suspect by reads of its own, so it wants the method's list and no review of it.
  const decoders::CheckPlan plan{.method = &method,
                                 .decoder = decoder,
                                 .request = {.visible = tile.setup().visible},
                                 .depth = decoders::CheckPlan::Depth::ListOnly};
  FaultMap map = decoders::check(plan, reader, tile.reference(), {stream, stream}).map;
  map.doubtful.clear();
  return map;
}

bool on_dead_line(const FaultMap& map, Cell cell) {
  return std::ranges::any_of(map.lines, [&](Line line) { return line.holds(cell); });
}

/// The sensed line and the group of a sum.
using SumPlace = std::pair<int, int>;

std::set<SumPlace> crossed_sums(Line line, const BoundTest& alarm, Shape shape) {
  std::set<SumPlace> sums;
  for (int along = 0; along < shape.inputs(line.sensed); ++along) {
    const Cell cell = Cell::at(line.sensed, line.index, along);
    if (std::abs(alarm.deviation(cell)) > alarm.bound(cell))
      sums.emplace(cell.output(alarm.direction()), alarm.group(cell.input(alarm.direction())));
  }
  return sums;
}

std::set<int> lines_to_read(const FaultMap& map, const BoundTest& alarm, Shape shape) {
  const Direction d = alarm.direction();
  std::set<int> inputs;
  std::set<SumPlace> explained;
  for (const Suspect& suspect : map.cells) {
    inputs.insert(suspect.cell.input(d));
    explained.emplace(suspect.cell.output(d), alarm.group(suspect.cell.input(d)));
  }
  for (const Line line : map.lines) explained.merge(crossed_sums(line, alarm, shape));
  for (int output = 0; output < shape.outputs(d); ++output) {
    for (int input = 0; input < shape.inputs(d); ++input) {
      const Cell cell = Cell::at(d, output, input);
      if (std::abs(alarm.deviation(cell)) > alarm.bound(cell) && !explained.contains({output, alarm.group(input)}))
        inputs.insert(input);
    }
  }
  return inputs;
}

bool lies_at_rail(const CellModel& cells, Cell cell, double deviation, double slack) {
  return std::ranges::any_of(cells.modes, [&](const StuckMode& mode) {
    return std::abs(cells.deviation(mode, cell) - deviation) <= slack + kRailDoubt * std::abs(deviation);
  });
}

void keep_proven(FaultMap& map, const BoundTest& closer, const std::set<int>& inputs, const Reference& reference) {
  const Direction d = closer.direction();
  const double excess = closer.excess_noise();
  std::set<Cell> open;
  for (const Suspect& suspect : std::exchange(map.cells, {})) open.insert(suspect.cell);
  for (const int input : inputs) {
    for (int output = 0; output < reference.shape().outputs(d); ++output) {
      const Cell cell = Cell::at(d, output, input);
      const double bound = excess * closer.bound(cell);
      const Suspect suspect{cell, static_cast<float>(closer.deviation(cell))};
      if (std::abs(suspect.deviation) <= bound || on_dead_line(map, cell)) {
        if (open.contains(cell)) map.doubtful.push_back(suspect);
      } else if (open.contains(cell) || lies_at_rail(reference.cells(), cell, suspect.deviation, bound)) {
        // A baseline with a wrong gain moves the largest weights past their bounds too, but not to a rail.
        map.cells.push_back(suspect);
      }
    }
  }
}

}  // namespace

FaultMap locate_after_alarm(TileUnderTest& tile, const BoundTest& alarm, double false_alarm_rate, Stream stream) {
  const Reference& reference = tile.reference();
  FaultMap map = decode_suspects(tile, alarm.reads(), stream.child("decoder"));
  if (map.sparse && !reference.measured()) {
    // One stuck cell explains one sum, so a dead line must show in more.
    std::erase_if(map.lines, [&](Line line) { return crossed_sums(line, alarm, reference.shape()).size() < 2; });
    if (const std::set<int> inputs = lines_to_read(map, alarm, reference.shape()); !inputs.empty()) {
      const int reads = std::max(alarm.reads(), static_cast<int>(std::bit_ceil(inputs.size())));
      BoundTest closer(tile.reader(), reference, tile.noise(), reads, false_alarm_rate, stream.child("closer"),
                       &inputs);
      closer.run(tile.reader());
      keep_proven(map, closer, inputs, reference);
    }
  }
  std::ranges::sort(map.cells, {}, &Suspect::cell);
  return studies::without_known(std::move(map), tile.known());
}

}  // namespace fewread::health
