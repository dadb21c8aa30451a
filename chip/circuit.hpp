#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace fewread::chip {

/// One array of linear devices with the resistance of its wires, solved exactly. Inputs are driven beside row 0 and
/// outputs grounded beside column 0, each through one segment; a transposed read swaps those roles. The circuit is
/// reciprocal, so it acts as one matrix in both directions. Threads may share it.
class Circuit {
 public:
  /// Lines that are solved side by side.
  static constexpr int kPanel = 32;
  struct alignas(64) Slot {
    float values[kPanel];
  };

  /// The lines that are sensed in one direction, as slots [panel][place along the line], padded with open circuits.
  struct Lines {
    int panels = 0;
    int length = 0;
    float segment = 0;
    std::vector<Slot> conductances;
    std::vector<Slot> pivots;  ///< of each line's tridiagonal system, eliminated from its open end

    size_t slot(int line, int place) const { return static_cast<size_t>(line / kPanel) * length + place; }
  };

  /// What a unit of current, forced through one cell, does while no line is driven.
  struct Response {
    Both<std::vector<float>> currents;  ///< at the end of each line that is sensed in that direction
    std::vector<float> voltages;        ///< across the cells that were asked for
  };

  /// `segments` are the resistances between two cells on the lines that are sensed in each direction, in units of one
  /// over those of the conductances.
  Circuit(const Matrix& conductances, Both<float> segments);

  /// A row of currents for each probe, to about 2e-5 of their root mean square.
  Matrix multiply(Direction direction, const Matrix& probes) const;
  Response respond(Cell forced, std::span<const Cell> watched) const;
  /// The share of a small change in each cell that reaches its output: the voltage that is left there on its input
  /// line, times the same for its output line. It leaves out paths through other lines.
  Matrix reach() const;

 private:
  struct State;
  /// Relaxes until the currents in `direction` stand still.
  void solve(Direction direction, State& state) const;

  Shape shape_;
  Both<Lines> lines_;
  double contraction_ = 0;  ///< of the slowest error in one plain sweep
};

}  // namespace fewread::chip
