// The `locate` verb's work: one tile, one method, one fault map.
#pragma once

#include <optional>

#include "core/table.hpp"
#include "studies/locate/planned_check.hpp"
#include "studies/own_tile/commissioned.hpp"
#include "studies/trials/lone_instance.hpp"
#include "studies/trials/trial.hpp"

namespace fewread::studies {

/// What only a simulation knows.
struct Truth {
  std::vector<sim::Fault> faults;  ///< in order of their cells
  std::vector<sim::Fault> visible;
  Score score;
};

struct Localization {
  Localization(const PlannedCheck& planned, const Reference& of_tile, Answer of_check);

  std::string method;
  std::string design;
  Shape shape;
  double top = 0;  ///< the largest weight, in the units of the deviations
  double visible = 0;
  Answer answer;      ///< its map holds only what is new
  double phases = 0;  ///< of its reads
  int commissioning_reads = 0;
  std::vector<float> output_scales;  ///< of the deviations, where each output has its own
  Readings calibration;              ///< of an instrument
  Matrix reference;                  ///< the target weights
  FaultMap known;                    ///< from earlier checks
  bool whole_tile = true;            ///< the map and the known faults are of the whole tile, and not changes alone
  std::optional<CommissionedTile> commissioned;  ///< where this check is the tile's commissioning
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

/// On a tile that the caller holds. Refuses a reference of another shape than the reads'.
Localization locate_with_reader(Reader& reader, const Reference& reference, bool noisy_outputs,
                                const CheckRequest& asked, const std::vector<Method>& offered);
Localization locate_in_readings(const Readings& readings, const Reference& reference, const CheckRequest& asked,
                                const std::vector<Method>& offered);

Localization locate_simulated(LoneSpec tile, const CheckRequest& asked, const std::vector<Method>& offered);

}  // namespace fewread::studies
