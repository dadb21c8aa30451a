// A user's own tile under watch, with its state in a folder.
#pragma once

#include <filesystem>

#include "core/table.hpp"
#include "io/instrument.hpp"
#include "watch/watcher.hpp"

namespace fewread::studies {

/// In the user's units. It is fixed at set-up.
struct WatchedTile {
  bool operator==(const WatchedTile&) const = default;

  Shape shape;
  double low_rail = 0;
  double high_rail = 0;
  double gain = 1;  ///< the output for a weight of 1 and a probe entry of 1
  double amplitude = 1;
  double step = 0;  ///< of the converters, in the outputs
  bool on_rails = true;
  int pace = 1;
};

struct WatchedFault {
  Cell cell;  ///< with a column of -1 for a row whose change no few cells explain
  double deviation = 0;
  double value = 0;  ///< that it held when it was found
  std::int64_t check = 0;
};

struct WatchState {
  WatchedTile tile;
  std::string workspace;  ///< the Watcher's bytes
  std::int64_t checks = 0;
  std::int64_t reads = 0;  ///< set-up included
  std::vector<WatchedFault> faults;
};

struct WatchOutcome {
  /// Only the faults that are single cells.
  Table cell_table() const;
  std::string show(const std::string& format) const;
  bool decided() const;

  WatchState state;
  std::int64_t checks = 0;  ///< this and the next two are of one call
  std::int64_t reads = 0;
  std::int64_t spoilt_reads = 0;
  double noise = 0;  ///< of a cell, as a share of the largest weight
};

/// Nothing for a folder that holds no state. Refuses one that is damaged or of a later format.
std::optional<WatchState> read_watch_state(const std::filesystem::path& folder);
/// In one step, so a kill leaves the old state or the new.
void write_watch_state(const std::filesystem::path& folder, const WatchState& state);

/// Sets up where the folder holds no state, and then makes the checks. Each finding is on disk before the next read.
WatchOutcome watch_tile(const WatchedTile& tile, const io::InstrumentSpec& instrument,
                        const std::filesystem::path& folder, std::int64_t checks);

}  // namespace fewread::studies
