#include "studies/loop/spares.hpp"

#include <algorithm>
#include <map>

namespace fewread::studies {

Spares::Spares(SpareKind kind, SpareCount count, Shape shape) : kind_(kind), shape_(shape) {
  const auto of = [&](double whole) { return std::floor(count.share ? count.amount * whole : count.amount); };
  if (kind == SpareKind::Cells) stock_.forward = of(static_cast<double>(shape.cells()));
  if (kind == SpareKind::RowsOnly || kind == SpareKind::Lines) stock_.forward = of(shape.rows);
  if (kind == SpareKind::ColumnsOnly || kind == SpareKind::Lines) stock_.transposed = of(shape.cols);
}

double Spares::left() const {
  if (kind_ == SpareKind::ColumnsOnly) return stock_.transposed - used_.transposed;
  const double forward = stock_.forward - used_.forward;
  return kind_ == SpareKind::Lines ? std::min(forward, stock_.transposed - used_.transposed) : forward;
}

FaultMap Spares::allot(const FaultMap& found) {
  std::map<Cell, size_t> places;
  for (const Suspect& fault : found.cells.empty() ? found.cells : waiting_.cells)
    places.emplace(fault.cell, places.size());
  for (const Suspect& fault : found.cells) {
    // A known cell that is found again was measured against its known deviation.
    const auto [place, fresh] = places.try_emplace(fault.cell, waiting_.cells.size());
    if (fresh) {
      waiting_.cells.push_back(fault);
    } else {
      waiting_.cells[place->second].deviation += fault.deviation;
    }
  }
  for (const Line line : found.lines) {
    if (std::ranges::count(waiting_.lines, line) == 0) waiting_.lines.push_back(line);
  }
  FaultMap remapped;
  std::erase_if(waiting_.lines, [&](Line line) {
    const Direction pool = kind_ == SpareKind::Cells ? Direction::Forward : line.sensed;
    const double cost = kind_ == SpareKind::Cells ? shape_.inputs(line.sensed) : 1;
    if (used_[pool] + cost > stock_[pool]) return false;
    used_[pool] += cost;
    remapped.lines.push_back(line);
    std::erase_if(waiting_.cells, [&](const Suspect& fault) { return line.holds(fault.cell); });
    return true;
  });
  kind_ == SpareKind::Cells ? allot_cells(remapped) : allot_lines(remapped);
  return remapped;
}

void Spares::allot_cells(FaultMap& remapped) {
  std::ranges::stable_sort(waiting_.cells, {}, [](const Suspect& fault) { return std::abs(fault.deviation); });
  for (; !waiting_.cells.empty() && used_.forward < stock_.forward; ++used_.forward) {
    remapped.cells.push_back(waiting_.cells.back());
    waiting_.cells.pop_back();
  }
}

void Spares::allot_lines(FaultMap& remapped) {
  while (true) {
    std::map<Line, double> damage;
    for (const Suspect& fault : waiting_.cells) {
      for (const Direction d : kDirections) {
        if (used_[d] < stock_[d]) damage[{d, fault.cell.output(d)}] += fault.deviation * fault.deviation;
      }
    }
    if (damage.empty()) return;
    // A lone fault does the same damage to its row and its column, and takes the kind that is less used.
    const Line worst = std::ranges::max_element(damage, {}, [&](const auto& entry) {
                         return std::pair(entry.second, -used_[entry.first.sensed]);
                       })->first;
    ++used_[worst.sensed];
    remapped.lines.push_back(worst);
    std::erase_if(waiting_.cells, [&](const Suspect& fault) { return worst.holds(fault.cell); });
  }
}

}  // namespace fewread::studies
