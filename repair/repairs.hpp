#pragma once

#include <optional>
#include <string>

namespace fewread::repair {

/// What is done about a tile's faults.
struct Repairs {
  /// "none", or names joined by "+". Refuses any other text, as a value of --repairs.
  static Repairs parse(const std::string& text);
  /// In one spelling, whichever way it was written.
  std::string name() const;

  bool writes() const { return partner || rebalance || refresh || feedback; }
  /// Whether it needs an Upkeep.
  bool acts_on_weights() const { return writes() || patch; }

  bool spares = false;     ///< replace a cell or a line; they go first
  bool partner = false;    ///< solve for the other devices of a stuck cell
  bool patch = false;      ///< add digitally what the most harmful stuck cells lack
  bool rebalance = false;  ///< move the output's other weights, to cancel what is left on typical inputs
  bool refresh = false;    ///< program the whole tile again at each check
  int patches = 0;         ///< the most that a tile may have
  bool feedback = false;   ///< write input by input, and push each one's measured error onto those still to come
};

}  // namespace fewread::repair
