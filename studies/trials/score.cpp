#include "studies/trials/score.hpp"
#include "core/lists.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace fewread::studies {
namespace {

constexpr size_t kFirstSizeClass = 2;

/// Counts one visible item, in the classes of `fault`.
void count(Score& score, const sim::Fault& fault, float top, bool hit) {
  size_t by_size = kFaultClasses.size() - 1;
  while (by_size > kFirstSizeClass && std::abs(fault.deviation) < kFaultClasses.at(by_size).least * top) --by_size;
  ++score.visible;
  score.hits += hit ? 1 : 0;
  for (const size_t kind : {size_t{fault.device.high ? 0U : 1U}, by_size}) {
    ++score.classes.at(kind).visible;
    score.classes.at(kind).hits += hit ? 1 : 0;
  }
}

std::vector<Cell> named_cells(const FaultMap& map) {
  auto cells = each<Cell>(map.cells, &Suspect::cell);
  std::ranges::sort(cells);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

std::map<Line, std::vector<sim::Fault>> by_line(const std::vector<sim::Fault>& faults, Direction sensed) {
  std::map<Line, std::vector<sim::Fault>> lines;
  for (const sim::Fault& fault : faults) lines[{sensed, fault.cell.output(sensed)}].push_back(fault);
  return lines;
}

/// A line is classed by its largest fault.
sim::Fault largest(const std::vector<sim::Fault>& faults) {
  return std::ranges::max(faults, {}, [](const sim::Fault& fault) { return std::abs(fault.deviation); });
}

}  // namespace

std::vector<sim::Fault> visible_faults(std::vector<sim::Fault> faults, double least) {
  std::erase_if(faults,
                [&](const sim::Fault& fault) { return std::abs(fault.deviation) < least || fault.deviation == 0; });
  std::ranges::sort(faults, {}, &sim::Fault::cell);
  return faults;
}

Score score_cells(const FaultMap& map, const std::vector<sim::Fault>& visible, float top) {
  const std::vector<Cell> named = named_cells(map);
  Score score{.found = static_cast<int>(named.size() + map.lines.size())};
  for (const sim::Fault& fault : visible) count(score, fault, top, std::ranges::binary_search(named, fault.cell));
  return score;
}

Score score_lines(const FaultMap& map, const std::vector<sim::Fault>& visible, float top, Direction sensed) {
  const std::vector<Cell> named = named_cells(map);
  const std::set<Line> reported(map.lines.begin(), map.lines.end());
  const auto dead = by_line(visible, sensed);
  Score score;
  for (const auto& [line, faults] : dead) {
    const auto cells = std::ranges::count_if(
        faults, [&](const sim::Fault& fault) { return std::ranges::binary_search(named, fault.cell); });
    count(score, largest(faults), top, reported.contains(line) || 2 * cells >= std::ssize(faults));
  }
  const auto wrong_lines = std::ranges::count_if(reported, [&](Line line) { return !dead.contains(line); });
  const auto wrong_cells =
      std::ranges::count_if(named, [&](Cell cell) { return !dead.contains({sensed, cell.output(sensed)}); });
  score.found = score.hits + static_cast<int>(wrong_lines + wrong_cells);
  return score;
}

Score score_rows(const FaultMap& map, const std::vector<sim::Fault>& visible, float top) {
  const std::set<Line> reported(map.lines.begin(), map.lines.end());
  Score score{.found = static_cast<int>(reported.size())};
  for (const auto& [row, faults] : by_line(visible, Direction::Forward))
    count(score, largest(faults), top, reported.contains(row));
  return score;
}

}  // namespace fewread::studies
