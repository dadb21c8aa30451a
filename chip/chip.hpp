// One typed description of a chip. A study holds two: the chip as built, which the simulator draws tiles from, and
// the chip as believed, which is all that a controller knows. Neither holds anything that was drawn.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <functional>
#include "chip/converters.hpp"
#include "chip/costs.hpp"
#include "chip/devices.hpp"
#include "chip/encoding.hpp"
#include "chip/scenario.hpp"
#include "chip/wires.hpp"

namespace fewread::chip {

enum class FaultPattern : std::uint8_t {
  Random,
  Clustered,  ///< in groups of 8 around uniform centres, with a standard deviation of 2 cells each way
  DeadRows,   ///< the same device of every cell of a row sticks at the same rail
  DeadColumns,
};

/// A fault that a user places. What is left open is drawn.
struct PlacedFault {
  Cell cell;
  std::optional<bool> high;
  std::optional<int> device;  ///< its plane, plus the number of planes times its slice
};

/// A list of faults, or a caller's own pattern.
struct OwnFaults {
  std::string name;
  /// That many faults in different cells, or all of a shorter list.
  std::function<std::vector<PlacedFault>(Shape, int count, Stream)> place;
  std::optional<int> listed;
};

struct FaultModel {
  FaultPattern pattern = FaultPattern::Random;
  double high_share = 0.5;
  OwnFaults own;  ///< in place of the pattern, if it has a name

  /// Where faults are whole lines, the direction in which those are sensed.
  std::optional<Direction> lines() const;
};

/// Noise that is new at each read, as a standard deviation in units of the tile's largest |weight|.
struct ReadNoise {
  double cell = 0;    ///< that each driven cell adds
  double output = 0;  ///< that each output adds, however few lines are driven
};

/// The default is the paper's ideal tile.
struct Chip {
  std::optional<Shape> shape;  ///< of a tile; none where the weights decide it
  CellLayout layout;
  Devices devices;
  double age = 0;  ///< seconds since programming
  Scenario scenario;
  Wires wires;
  Converters converters;
  ReadNoise noise;
  bool forward_only = false;
  FaultModel faults;
  Costs costs;
  Inputs inputs;

  /// The outputs have noise or converters of their own, so a weaker probe loses signal.
  bool noisy_outputs() const { return noise.output > 0 || converters.adc_bits > 0 || converters.offset_spread > 0; }
  bool holds_weights_exactly() const {
    return !devices.law && wires.ir_drop == 0 && !wires.solved() && !layout.sliced() && converters.gain_spread == 0;
  }
  /// The phases of one read of each of these probes. The arrays of a weight's slices work at the same time.
  std::int64_t count_phases(Direction direction, const Matrix& probes, Shape tile) const;
  /// "offset encoding", and a phrase for whatever else differs from the default.
  std::vector<std::string> describe() const;
};

}  // namespace fewread::chip
