#include "health/screen/tile/tile_screen.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/interrupt.hpp"
#include "decoders/answer.hpp"
#include "health/screen/device.hpp"
#include "health/screen/screen.hpp"
#include "health/screen/tile/tile_suspects.hpp"
#include "studies/trials/score.hpp"

namespace fewread::health {
namespace {

constexpr int kFewReads = 16;
/// Reads are doubled until a pass rules out this share of the visible faults.
constexpr double kWantedShare = 0.9;
/// The self-test picks its faults from this many draws for each.
constexpr std::int64_t kDrawsPerPlanted = 200;

/// Of the ways in which the tile's cells can stick by `least` of the largest weight or more, the share that reaches
/// `size_of` its cell; NaN if there is none.
double share_reaching(const TileUnderTest& tile, double least, const auto& size_of) {
  const CellModel& cells = tile.reference().cells();
  const Shape shape = tile.reference().shape();
  const double visible = std::max(least, tile.setup().visible) * tile.reference().top();
  double all = 0;
  double large = 0;
  for (const StuckMode& mode : cells.modes) {
    for (Cell cell; cell.row < shape.rows; ++cell.row) {
      for (cell.col = 0; cell.col < shape.cols; ++cell.col) {
        const double deviation = std::abs(cells.deviation(mode, cell));
        if (deviation == 0 || deviation < visible) continue;
        all += mode.share;
        large += deviation >= size_of(cell) ? mode.share : 0;
      }
    }
  }
  return all > 0 ? large / all : NAN;
}

/// Of the visible faults, the share that a pass of the test rules out.
double share_ruled_out(const TileUnderTest& tile, const BoundTest& test) {
  return std::fmax(0, share_reaching(tile, 0, [&](Cell cell) { return test.ruled_out(cell); }));
}

/// The test would have caught as many faults as a check must to call a tile clean. A fault at its bound is caught half
/// of the time.
bool pass_decides(const TileUnderTest& tile, const BoundTest& test) {
  const auto caught = [&](Cell cell) { return std::isinf(test.ruled_out(cell)) ? INFINITY : test.bound(cell); };
  return share_reaching(tile, 0, caught) >= kLeastCoverage &&
         !(share_reaching(tile, kLargeFault, caught) < kLeastLargeCoverage);
}

/// It stops at the cost of a full readout.
int reads_needed(TileUnderTest& tile, double false_alarm_rate, Stream stream) {
  const auto most = static_cast<int>(std::bit_ceil(static_cast<unsigned>(tile.reference().shape().cols)));
  int reads = kFewReads;
  for (; reads < most; reads *= 2) {
    const BoundTest test(tile.reader(), tile.reference(), tile.noise(), reads, false_alarm_rate, stream);
    if (share_ruled_out(tile, test) >= kWantedShare) break;
  }
  return reads;
}

class TileStep {
 public:
  TileStep(TileUnderTest& tile, const TileScreenPlan& plan)
      : tile_(tile),
        plan_(plan),
        random_(Stream(plan.seed).child("screen-tile")),
        top_(tile.reference().top()),
        reads_(plan.reads ? *plan.reads : reads_needed(tile, plan.false_alarm_rate, random_.child(1))) {}

  bool alarm() const { return excursion_ > 1; }

  void run_round(bool last) {
    check_interrupt();
    ++rounds_;
    // Round k takes 1 / (k (k + 1)) of the rate, and the last round all that is left, which is 1 / k.
    const auto k = static_cast<double>(rounds_);
    const double rate = plan_.false_alarm_rate / (last ? k : k * (k + 1));
    test_.emplace(tile_.reader(), tile_.reference(), tile_.noise(), reads_, rate, random_.child(rounds_));
    if (last && plan_.inject > 0) plant();
    excursion_ = std::max(excursion_, test_->run(tile_.reader()));
  }

  void locate() { map_ = locate_after_alarm(tile_, *test_, plan_.false_alarm_rate, random_.child("localization")); }

  void conclude(OcpWriter& stream) const {
    const double share = share_ruled_out(tile_, *test_);
    const std::int64_t reads = rounds_ * reads_;
    const std::int64_t later_reads = tile_.reader().reads() - reads;
    stream.measure("rounds", rounds_);
    stream.measure("reads", reads);
    stream.measure("localization_reads", later_reads);
    stream.measure("false_alarm_rate", plan_.false_alarm_rate);
    stream.measure("bound_ratio", excursion_, "", plan_.inject == 0 ? std::optional<OcpValue>(1.0) : std::nullopt);
    stream.measure("detectable_deviation", test_->ruled_out() / top_, "", {}, {{"escape_chance", kEscapeChance}});
    stream.measure("detectable_share", share);
    stream.measure("unwatched_cells", test_->unwatched_cells());
    list_findings(stream);
    if (plan_.inject > 0) return conclude_self_test(stream);

    if (alarm() && map_.status() != Status::Located) {
      return stream.conclude_step(ScreenVerdict::NotSparse,
                                  fmt::format("{} reads reach {:.3g} times the noise bound, and {} more find {}", reads,
                                              excursion_, later_reads,
                                              map_.sparse ? "no stuck cell to explain it. Check --noise and --baseline"
                                                          : "too many changed cells for a map. Read the tile in full"));
    }
    if (const FaultMap known = tile_.known(); !known.cells.empty() || !known.lines.empty()) {
      stream.measure("known_cells", std::ssize(known.cells));
      stream.measure("known_lines", std::ssize(known.lines));
    }
    const bool decides = pass_decides(tile_, *test_);
    stream.measure("stuck_cells", std::ssize(map_.cells), "", 0);
    stream.measure("unconfirmed_cells", std::ssize(map_.doubtful));
    stream.measure("stuck_lines", std::ssize(map_.lines), "", 0);
    if (alarm()) {
      return stream.conclude_step(
          ScreenVerdict::StuckCells,
          fmt::format("{} reads reach {:.3g} times the noise bound; {} more locate {} stuck cell{}{}", reads,
                      excursion_, later_reads, cells_in_all(), cells_in_all() == 1 ? "" : "s", first_places()));
    }
    stream.conclude_step(decides ? ScreenVerdict::NoStuckCells : ScreenVerdict::Undecided,
                         fmt::format("{} reads stay inside the noise bound (false-alarm rate {}). {}", reads,
                                     plan_.false_alarm_rate, meaning_of_pass(share, decides)));
  }

 private:
  /// Visible faults of the size that the round claims to catch. Where too few are that large, the nearest to it.
  void plant() {
    const studies::TileSetup& setup = tile_.setup();
    const Shape shape = tile_.reference().shape();
    const auto count = static_cast<int>(std::min(shape.cells(), kDrawsPerPlanted * plan_.inject));
    planted_ = tile_.appraise(sim::draw_faults(shape, setup.built.layout, count, random_.child("planted"),
                                               {.high_share = setup.built.faults.high_share}));
    const double visible = setup.visible * top_;
    std::ranges::stable_sort(planted_, std::greater<>(), [&](const sim::Fault& fault) {
      const double size = std::abs(fault.deviation);
      return std::pair(size >= visible, std::min(1.0, size / test_->ruled_out(fault.cell)));
    });
    planted_.resize(std::min<size_t>(planted_.size(), plan_.inject));
    planted_ = studies::visible_faults(std::move(planted_), visible);
    tile_.plant(planted_);
  }

  std::int64_t cells_in_all() const {
    const Shape shape = tile_.reference().shape();
    const std::int64_t rows = std::ranges::count(map_.lines, Direction::Forward, &Line::sensed);
    const std::int64_t cols = std::ssize(map_.lines) - rows;
    return std::ssize(map_.cells) + rows * shape.cols + cols * shape.rows - rows * cols;
  }

  std::string first_places() const {
    constexpr size_t kShown = 5;
    std::vector<std::string> places;
    for (const Line line : map_.lines)
      places.push_back(fmt::format("{} {}", line.sensed == Direction::Forward ? "row" : "column", line.index));
    for (const Suspect& suspect : map_.cells)
      places.push_back(fmt::format("({}, {})", suspect.cell.row, suspect.cell.col));
    std::string text;
    for (size_t n = 0; n < std::min(kShown, places.size()); ++n) text += (n == 0 ? ": " : ", ") + places[n];
    return text + (places.size() > kShown ? ", ..." : "");
  }

  std::string meaning_of_pass(double share, bool decides) const {
    if (share == 0) return "That rules out no fault here: it needs more reads, less noise or a closer baseline";
    std::string text =
        fmt::format("That rules out {:.1f}% of the visible faults that could occur", std::floor(1000 * share) / 10);
    if (std::isfinite(test_->ruled_out()))
      text += fmt::format(", and any cell that is {:.3g} of the largest weight or more from the reference",
                          test_->ruled_out() / top_);
    if (test_->unwatched_cells() > 0) text += fmt::format("; {} cells are not watched", test_->unwatched_cells());
    return text +
           (share < 0.5 || !decides ? ". To rule out more it needs more reads, less noise or a closer baseline" : "");
  }

  void list_findings(OcpWriter& stream) const {
    for (size_t n = 0; n < std::min<size_t>(map_.cells.size(), kMaxListed); ++n) {
      const Suspect& suspect = map_.cells[n];
      stream.append("bad_cells", suspect.deviation / top_, {{"row", suspect.cell.row}, {"col", suspect.cell.col}});
    }
    for (const Line line : map_.lines)
      stream.append("bad_lines", line.index, {{"kind", line.sensed == Direction::Forward ? "row" : "col"}});
  }

  void conclude_self_test(OcpWriter& stream) const {
    const studies::Score score = studies::score_cells(map_, planted_, static_cast<float>(top_));
    // An alarm before anything was planted is not the self-test's own.
    const int others = std::max(score.false_alarms(), alarm() && planted_.empty() ? 1 : 0);
    stream.measure("injected", std::ssize(planted_));
    stream.measure("injected_into", tile_.plants_in_cells() ? "cells" : "outputs");
    stream.measure("caught", score.hits);
    stream.measure("other_alarms", others, "", 0);
    std::string message = fmt::format(
        "{} of {} {} caught; {} other alarms", score.hits, plan_.inject,
        tile_.plants_in_cells() ? "stuck cells" : "faults, added to the outputs and not to the chip,", others);
    if (!planted_.empty()) {
      double least = INFINITY;
      for (const sim::Fault& fault : planted_) least = std::min(least, std::abs(fault.deviation) / top_);
      stream.measure("least_injected_deviation", least);
      message += fmt::format("; the faintest is off by {:.3g} of the largest weight", least);
    }
    if (std::ranges::any_of(
            planted_,
            [&](const sim::Fault& fault) { return std::abs(fault.deviation) < test_->ruled_out(fault.cell); }) &&
        score.hits < std::ssize(planted_))
      message += "; to catch all it needs more reads, less noise or a closer baseline";
    if (std::ssize(planted_) < plan_.inject) message += fmt::format("; only {} could be planted", planted_.size());
    if (!map_.sparse) message += "; too many cells differ for a map";
    stream.conclude_step(self_test_verdict(plan_.inject, score.hits, others), message);
  }

  TileUnderTest& tile_;
  TileScreenPlan plan_;
  Stream random_;
  double top_;
  int reads_;
  std::int64_t rounds_ = 0;
  double excursion_ = 0;           ///< the largest sum so far, as a multiple of its bound
  std::optional<BoundTest> test_;  ///< of the latest round
  std::vector<sim::Fault> planted_;
  FaultMap map_;
};

}  // namespace

void screen_tile(TileUnderTest& tile, const TileScreenPlan& plan, OcpWriter& stream) {
  stream.begin_step("tile");
  TileStep step(tile, plan);
  const Stopwatch watch;
  for (bool last = false; !last && !step.alarm();) {
    last = watch.seconds() >= plan.duration;
    step.run_round(last);
  }
  if (step.alarm()) step.locate();
  step.conclude(stream);
}

}  // namespace fewread::health
