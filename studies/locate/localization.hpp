// The `locate` verb's work: one tile, one method, one fault map.
#pragma once

#include <optional>

#include "core/table.hpp"
#include "studies/chip/read_journal.hpp"
#include "studies/locate/planned_check.hpp"
#include "studies/trials/trial.hpp"

namespace fewread {

/// What only a simulation knows.
struct Truth {
  std::vector<Fault> faults;  ///< in order of their cells
  std::vector<Fault> visible;
  Score score;
};

struct Localization {
  Localization(const PlannedCheck& planned, const Reference& of_tile, Answer of_check);

  std::string method;
  std::string design;
  Shape shape;
  double top = 0;  ///< the largest weight, in the units of the deviations
  double visible = 0;
  Answer answer;           ///< its map holds only what is new
  Readings calibration;    ///< of an instrument
  Matrix reference;        ///< the target weights
  FaultMap known;          ///< from earlier checks
  bool whole_tile = true;  ///< the map and the known faults are of the whole tile, and not changes alone
  std::optional<Truth> truth;
  std::vector<std::string> remarks;

  /// The status is clean or located.
  bool decided() const { return answer.map.sparse && answer.map.decided; }
  /// row, col, deviation and probability of the reported cells; beside the truth, true_deviation and correct; then
  /// share, device and rail.
  Table cell_table() const;
  /// The same with a row for each whole line, whose other index is empty.
  Table map_table() const;
  /// row, col, deviation, visible and found of every stuck cell. Needs the truth.
  Table truth_table() const;
};

enum class ReadSource : std::uint8_t { Simulated, Recorded, Hardware };

/// Refuses settings that choose none.
ReadSource source_of(const Settings& settings);

Options localization_options(const std::vector<Method>& offered);
/// Those of them that mean something for the settings' source of reads.
Options options_in_effect(const Settings& settings, const std::vector<Method>& offered);

/// A simulated tile is one instance of the table study's evaluation split. Refuses an option that has no effect.
/// The journal gets an instrument's reads.
Localization locate_faults(const Settings& settings, const std::vector<Method>& offered, std::uint64_t seed,
                           ReadJournal& journal);

}  // namespace fewread
