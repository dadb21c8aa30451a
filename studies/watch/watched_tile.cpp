#include "studies/watch/watched_tile.hpp"

#include <sys/file.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/vector_math.hpp"
#include "io/files.hpp"
#include "io/table_text.hpp"

namespace fewread::studies {
namespace {

/// A kill loses no more quiet checks than this.
constexpr int kChecksPerSave = 256;

double largest_weight(const WatchedTile& tile) { return std::max(std::abs(tile.low_rail), std::abs(tile.high_rail)); }

/// Gives outputs in units of the largest weight.
class WatchedReader final : public Reader {
 public:
  WatchedReader(const WatchedTile& tile, const io::InstrumentSpec& instrument)
      : Reader(tile.shape, true), tile_(tile), instrument_(instrument) {}

  /// Of any output so far.
  float largest() const { return largest_; }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int /*repeats*/) override {
    Matrix sent = probes;
    sent *= static_cast<float>(tile_.amplitude);
    Matrix outputs({1, shape().rows}, instrument_.read(direction, sent.row(0), shape().rows));
    for (float& output : outputs.values())
      output = static_cast<float>(output / (tile_.gain * tile_.amplitude * largest_weight(tile_)));
    largest_ = std::max(largest_, outputs.max_abs());
    return outputs;
  }

  const WatchedTile& tile_;
  io::Instrument instrument_;
  float largest_ = 0;
};

/// Refuses outputs that no weights within the rails could give, or that are far too small for them.
void require_right_units(const WatchedReader& reader) {
  const double most =
      std::min<double>(1.5 * reader.shape().cols + 3, 0.99 * double{FRW_MOST_OUTPUT} / double{FRW_UNIT});
  if (reader.largest() <= most && reader.largest() >= 0.05) return;
  refuse_option("rails",
                "the largest output was {:.3g} times the largest rail, which does not fit these rails. Give them in "
                "the weights' unit, and --gain for the output of a weight of 1.",
                reader.largest());
}

void take_reports(const std::vector<watch::Report>& reports, WatchState& state) {
  const double top = largest_weight(state.tile);
  for (const watch::Report& report : reports) {
    const Cell cell{report.cell.row, report.kind == FRW_ROW ? -1 : report.cell.col};
    const auto known = std::ranges::find(state.faults, cell, &WatchedFault::cell);
    if (known == state.faults.end() && report.kind != FRW_REVISED)
      state.faults.push_back({cell, report.deviation * top, report.value * top, state.checks});
    else if (known != state.faults.end())
      known->deviation += report.deviation * top;
  }
}

}  // namespace

WatchOutcome watch_tile(const WatchedTile& tile, const io::InstrumentSpec& instrument,
                        const std::filesystem::path& folder, std::int64_t checks) {
  const auto share = [&](double value) { return static_cast<float>(value / largest_weight(tile)); };
  watch::Watcher watcher({tile.shape, 1, share(tile.low_rail), share(tile.high_rail),
                          share(tile.step / std::abs(tile.gain * tile.amplitude)), tile.on_rails, tile.pace});
  io::check_output_folder(folder);
  create_directories(folder);
  const std::unique_ptr<FILE, int (*)(FILE*)> lock(std::fopen((folder / ".lock").c_str(), "we"), std::fclose);
  if (lock && flock(fileno(lock.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    refuse("{}: another fewread is watching this tile. Wait for it to end.", folder.string());
  const std::optional<WatchState> stored = read_watch_state(folder);
  if (stored && !(stored->tile == tile && watcher.restore(stored->workspace)))
    refuse("{}: holds the state of another tile. Give each tile a folder of its own.", folder.string());

  WatchOutcome outcome{.state = stored.value_or(WatchState{tile})};
  WatchState& state = outcome.state;
  const std::int64_t reads_before = state.reads;
  WatchedReader reader(tile, instrument);
  const auto save = [&] {
    state.workspace = watcher.saved();
    state.reads = reads_before + reader.reads();
    write_watch_state(folder, state);
  };
  if (!stored) {
    watcher.set_up(reader);
    require_right_units(reader);
    save();
  }
  for (std::exception_ptr failure; outcome.checks < checks;) {
    std::vector<watch::Report> reports;
    failure = failure_of([&] {
      check_interrupt();
      ++state.checks;
      watcher.check(reader, reports);
    });
    take_reports(reports, state);
    outcome.spoilt_reads += watcher.spoilt_reads();
    if (++outcome.checks == checks || failure || !reports.empty() || state.checks % kChecksPerSave == 0) save();
    if (failure) std::rethrow_exception(failure);
  }
  outcome.reads = reader.reads();
  outcome.noise = watcher.noise();
  return outcome;
}

Table WatchOutcome::cell_table() const {
  Table table({{"row", ColumnType::Integer},
               {"col", ColumnType::Integer},
               {"deviation", ColumnType::Real, "how far the cell has moved; later checks refine it"},
               {"share", ColumnType::Real, "the same over the largest rail", 2},
               {"value", ColumnType::Real, "what it held when it was found"},
               {"check", ColumnType::Integer, "that found it, from 1"}});
  for (const auto& [cell, deviation, value, check] : state.faults) {
    if (cell.col >= 0)
      table.add_row({cell.row, cell.col, deviation, deviation / largest_weight(state.tile), value, check});
  }
  return table;
}

/// A stray read that could not be used does no harm, but most of them leave the tile unwatched.
bool WatchOutcome::decided() const {
  return 2 * spoilt_reads <= reads && std::ranges::none_of(state.faults, [&](const WatchedFault& fault) {
           return fault.cell.col < 0 && fault.check > state.checks - checks;
         });
}

std::string WatchOutcome::show(const std::string& format) const {
  const Table cells = cell_table();
  if (format != "text" && format != "json") return format_table(cells, format);
  nlohmann::ordered_json lines = nlohmann::ordered_json::array();
  std::string text =
      checks == 0 ? fmt::format("Set up in {} reads.", reads)
                  : fmt::format("{} checks took {} reads. Stuck cells since set-up: {}.", checks, reads, cells.size());
  text += " A faint fault can take hundreds of checks to show.\n";
  if (spoilt_reads > 0)
    text += fmt::format("{} reads were nothing like the stored outputs. Check the instrument and the tile.\n",
                        spoilt_reads);
  for (const WatchedFault& fault : state.faults) {
    if (fault.cell.col >= 0) continue;
    lines.push_back({{"kind", "row"}, {"index", fault.cell.row}});
    text += fmt::format("Row {} changed at check {}, in a way that no few cells explain. Read it in full.\n",
                        fault.cell.row, fault.check);
  }
  if (format == "text") return cells.size() > 0 ? text + "\n" + format_table(cells, format) : text;
  return nlohmann::ordered_json{{"format", 1},
                                {"status", !decided()             ? "undecided"
                                           : state.faults.empty() ? "quiet"
                                                                  : "located"},
                                {"checks", checks},
                                {"reads", reads},
                                {"spoilt_reads", spoilt_reads},
                                {"total_checks", state.checks},
                                {"total_reads", state.reads},
                                {"noise", noise},
                                {"controller_bytes", state.workspace.size()},
                                {"cells", nlohmann::ordered_json::parse(format_table(cells, "json"))},
                                {"lines", lines}}
             .dump(2) +
         "\n";
}

}  // namespace fewread::studies
