#include "studies/setup/slice_view.hpp"

#include <algorithm>
#include <set>

namespace fewread::studies {

SliceView::SliceView(const chip::CellLayout& layout, double visible) : layout_(layout), visible_(visible) {
  if (!layout.separate_slices) return;
  const chip::Rails rails = layout.rails(1);
  const chip::Rails range = layout.range(1);
  const double largest = layout.scale(0, 0) * std::max(rails.high - range.low, range.high - rails.low);
  for (count_ = 1; count_ < layout.slices && layout.slice_scale(count_) * largest >= visible;) ++count_;
}

std::optional<Suspect> SliceView::of_weights(Suspect suspect, const Reference& stacked) const {
  if (count_ == 0) return suspect;
  const int rows = stacked.shape().rows / count_;
  const int slice = suspect.cell.row / rows;
  suspect.deviation *= layout_.slice_scale(slice);
  // A decoder need not give deviations.
  if (suspect.deviation != 0 &&
      std::abs(suspect.deviation) < visible_ * stacked.top() * stacked.cells().reach_at(0, suspect.cell))
    return std::nullopt;
  suspect.cell.row %= rows;
  if (suspect.device) *suspect.device += slice * layout_.planes();
  return suspect;
}

std::vector<Suspect> SliceView::of_weights(const std::vector<Suspect>& suspects, const Reference& stacked) const {
  std::vector<Suspect> kept;
  std::set<Cell> cells;
  for (const Suspect& suspect : suspects) {
    if (const auto own = of_weights(suspect, stacked); own && cells.insert(own->cell).second) kept.push_back(*own);
  }
  return kept;
}

FaultMap SliceView::of_weights(FaultMap map, const Reference& stacked) const {
  if (count_ == 0) return map;
  map.cells = of_weights(map.cells, stacked);
  map.doubtful = of_weights(map.doubtful, stacked);
  std::set<Line> lines;
  for (const auto [sensed, index] : map.lines)
    lines.insert({sensed, sensed == Direction::Forward ? index % (stacked.shape().rows / count_) : index});
  map.lines.assign(lines.begin(), lines.end());
  return map;
}

Answer SliceView::of_weights(Answer answer, const Reference& stacked) const {
  if (count_ == 0) return answer;
  answer.map = of_weights(std::move(answer.map), stacked);
  answer.withheld = of_weights(answer.withheld, stacked);
  // A weight's deviation is hardest to see where it comes from the greatest slice.
  answer.smallest_deviation *= layout_.slice_scale(0);
  answer.half_deviation *= layout_.slice_scale(0);
  return answer;
}

}  // namespace fewread::studies
