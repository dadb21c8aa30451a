#include "studies/loop/tile_watch.hpp"

#include <algorithm>

namespace fewread::studies {
namespace {

watch::WatchSpec spec_of(const chip::Blueprint& believed, int pace, const Reader& reader) {
  const chip::Chip& chip = believed.chip();
  const auto [low, high] = believed.rails();
  return {.shape = believed.shape(),
          .top = believed.top(),
          .low_rail = chip.layout.encoding == chip::Encoding::Pair ? -high : low,
          .high_rail = high,
          .step = reader.range(Direction::Forward).step,
          .on_rails = chip.layout.devices == 1 && chip.layout.slices == 1,
          .pace = pace};
}

}  // namespace

TileWatch::TileWatch(const chip::Blueprint& believed, int pace, Reader& reader)
    : spec_(spec_of(believed, pace, reader)), watcher_(spec_) {
  watcher_.set_up(reader);
}

Finding TileWatch::check(Reader& reader, const Mender& mender) {
  reports_.clear();
  watcher_.check(reader, reports_);
  Finding finding{.undecided = watcher_.spoilt_reads() > 0};
  for (const watch::Report& report : reports_) {
    finding.undecided |= report.kind == FRW_ROW;
    if (report.kind != FRW_STUCK || mender.knows(report.cell)) continue;
    Suspect& suspect = finding.map.cells.emplace_back(Suspect{report.cell, report.deviation});
    // A repair fetches the cell's weight. Beside that, a read of its input alone says more than the dense reads did,
    // unless the converter is coarse.
    if (mender.upkeep() == nullptr || spec_.step > spec_.top / 4) continue;
    suspect.deviation = report.value - mender.expected_alone(report.cell);
  }
  return finding;
}

void TileWatch::follow(const FaultMap& replaced, std::span<const Cell> written) {
  for (const Suspect& fault : replaced.cells) {
    const auto own = std::ranges::find(reports_, fault.cell, &watch::Report::cell);
    own != reports_.end() ? watcher_.restored(*own) : watcher_.relearn(fault.cell.row);
  }
  for (size_t n = 0; n < written.size(); ++n) {
    const size_t last = n + spec_.shape.cols - 1;
    const bool whole_row = last < written.size() && written[last].row == written[n].row;
    whole_row ? watcher_.relearn(written[n].row) : watcher_.expect(written[n]);
    if (whole_row) n = last;
  }
}

}  // namespace fewread::studies
