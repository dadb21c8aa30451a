#include "api/own_tile_options.hpp"
#include "api/verbs.hpp"
#include "studies/watch/watched_tile.hpp"

namespace fewread::api {
namespace {

Options watch_options() {
  using namespace option;
  Options of_chip = options_named(chip_options(), {"chip", "tile", "rails", "gain", "amplitude", "adc-bits",
                                                   "adc-range", "devices-per-cell", "slices"});
  of_chip = amended(of_chip, "tile", "", "outputs x inputs of your tile");
  of_chip = amended(of_chip, "rails", "",
                    "the least and the greatest weight at which a cell sticks; for a pair, minus and plus the largest");
  of_chip = amended(of_chip, "amplitude", "", "the largest probe entry sent to the instrument (default: 1)");
  return Options{text("state", "DIR", "the folder that keeps the tile's state from call to call. Required"),
                 integer("checks", "how many to make (default: 1, and none in the call that sets up)", 0, 1e9),
                 integer("watch-reads", "the reads of a quiet check", 1, FRW_PROBES).by_default("1")} +
         options_named(hardware_options(), {"hardware", "read-timeout"}) + of_chip;
}

/// What a later call leaves out is as it was at set-up.
studies::WatchedTile read_watched_tile(const Settings& settings, studies::WatchedTile tile) {
  if (settings.has("tile")) tile.shape = settings.shape("tile");
  if (const studies::StatedRails rails = read_rails(settings)) std::tie(tile.low_rail, tile.high_rail) = *rails;
  if (tile.shape.rows == 0 || tile.low_rail == tile.high_rail)
    refuse("give --tile and --rails. Setting a tile up needs both.");
  tile.gain = settings.number_if("gain").value_or(tile.gain);
  if (tile.gain == 0)
    settings.reject("gain", "0 would leave no signal. Give the output for a weight and a probe of 1.");
  tile.amplitude = settings.number_if("amplitude").value_or(tile.amplitude);
  if (settings.stated("watch-reads")) tile.pace = settings.count("watch-reads");
  if (settings.stated("devices-per-cell") || settings.stated("slices"))
    tile.on_rails = settings.count("devices-per-cell") == 1 && settings.count("slices") == 1;
  if (settings.has("adc-bits") && !settings.has("adc-range"))
    settings.reject("adc-bits", "needs your converter's --adc-range too.");
  if (settings.has("adc-bits")) {
    tile.step = settings.number("adc-range") * std::max(-tile.low_rail, tile.high_rail) *
                std::abs(tile.gain * tile.amplitude) / ((1 << (settings.count("adc-bits") - 1)) - 1);
  }
  return tile;
}

Reply run_watch(const Invocation& invocation) {
  const Settings settings = invocation.settings.with(hardware_options());
  for (const char* name : {"hardware", "state"}) {
    if (!settings.has(name)) refuse("give --{}. A watch needs --hardware and --state.", name);
  }
  const std::optional<studies::WatchState> stored = studies::read_watch_state(settings.text("state"));
  const studies::WatchOutcome outcome =
      studies::watch_tile(read_watched_tile(settings, stored ? stored->tile : studies::WatchedTile()),
                          read_hardware(settings, invocation.caller.instrument).instrument, settings.text("state"),
                          settings.count_if("checks").value_or(stored ? 1 : 0));
  return {[outcome](const std::string& format) { return outcome.show(format); }, exit_of(outcome.decided())};
}

}  // namespace

Verb watch_verb() {
  return {
      .name = "watch",
      .summary = "Watch your tile for new faults, on about one read a check and without its weights",
      .description =
          "The first call stores the outputs of 16 probes. Each later check applies one of them, and reads more only "
          "after an alarm. Prints every stuck cell since set-up. Exits with 1 if a row changed in a way that no few "
          "cells explain, or if the reads are nothing like the stored ones.",
      .examples = {"fewread watch --tile 256 --rails -1,1 --hardware 'python3 instrument.py' --state tile-7",
                   "fewread watch --hardware 'python3 instrument.py' --state tile-7 --checks 24"},
      .options = watch_options(),
      .run = run_watch};
}

}  // namespace fewread::api
