#include "studies/setup/fault_list.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "studies/own_tile/known.hpp"

namespace fewread::studies {

chip::OwnFaults read_fault_list(const std::string& path, const chip::CellLayout& layout) {
  const FaultMap map = read_fault_map(path, {kMaxLines, kMaxLines});
  if (!map.lines.empty())
    refuse(
        "{}: an entry has no row or no col, which stands for a whole line. Give each cell, or use --fault-pattern rows "
        "or columns.",
        path);
  const auto faults = each<chip::PlacedFault>(map.cells, [&](const Suspect& listed) {
    chip::PlacedFault fault{listed.cell, listed.stuck_high, listed.device};
    if (fault.high || !std::isnormal(listed.deviation)) return fault;
    // In a pair, a device that is stuck on can move its cell either way, and one that is stuck off may not move it.
    if (!fault.device && layout.planes() > 1) fault.device = listed.deviation > 0 ? 0 : 1;
    fault.high = (listed.deviation > 0) == (fault.device.value_or(0) % layout.planes() == 0);
    return fault;
  });
  const auto place = [faults, path](Shape shape, int count, Stream stream) {
    for (const chip::PlacedFault& fault : faults) {
      if (fault.cell.row < shape.rows && fault.cell.col < shape.cols) continue;
      refuse("{}: row {}, col {} is not on a tile of {} x {}. Give the --tile or --weights that the list is of.", path,
             fault.cell.row, fault.cell.col, shape.rows, shape.cols);
    }
    return each<chip::PlacedFault>(
        Draws(stream).distinct(std::min<std::int64_t>(count, std::ssize(faults)), std::ssize(faults)),
        [&](std::int64_t index) { return faults[index]; });
  };
  return {path, place, static_cast<int>(faults.size())};
}

}  // namespace fewread::studies
