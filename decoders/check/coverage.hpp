// The share of the possible faults that a check's reads would have found.
#pragma once

#include <functional>

#include "decoders/check/wander.hpp"

namespace fewread::decoders {

/// A visible fault that could be there. Its deviation is in units of the largest weight.
struct PossibleFault {
  Cell cell;
  double deviation = 0;
  double weight = 0;      ///< its chance beside the others
  double mode_share = 0;  ///< of all faults in a cell, as the decoder takes it
  bool high = false;
};

/// Shares of the possible faults, each NaN where there is no such fault.
struct Coverage {
  double all = NAN;
  double on = NAN;
  double off = NAN;
  double large = NAN;

  bool enough(double margin = 0) const;
};

using FindingChance = std::function<double(const PossibleFault&)>;

/// An even sample of the visible faults that the tile could have. Any device is as likely to stick as another.
class PossibleFaults {
 public:
  PossibleFaults(const Leftover& left, double visible, double high_share);

  bool empty() const { return faults_.empty(); }
  /// The share of all faults that are visible.
  double visible_share() const { return visible_share_; }
  double mean_square() const;

  Coverage found(const FindingChance& chance) const;
  /// The deviation from which this share is found; NaN if no possible fault is that large.
  double size_found(double share, const FindingChance& chance) const;

  /// The chance that a fault is not taken for another cell of its line, whose signature is nearly the same. A decoder
  /// that weighs the rails can part such cells by their deviations.
  double told_apart(const Leftover& left, bool by_rails) const;

  /// For probes that were chosen from the reads, and would have followed up a fault: one less the posterior's mass on
  /// unlisted faults, over the prior's. Without a fault that ratio has the mean P(a fault is missed), whatever the
  /// rule that chose the probes. `density` is the prior chance that a cell is stuck.
  Coverage ruled_out(const Leftover& left, double density) const;

 private:
  std::vector<PossibleFault> faults_;
  double visible_;
  double high_share_;
  double visible_share_ = 0;
  double sampled_cells_ = 0;
};

/// Two faults (i, j) and (k, l) may give nearly the reads of (i, l) and (k, j). For each of the leftover's cells, the
/// chance that a decoder which ignores the rails has not made that swap.
std::vector<double> chances_against_swaps(const Leftover& left);

/// Whether a mode sticks its device at the high rail.
bool is_high(const CellModel& cells, const StuckMode& mode);

}  // namespace fewread::decoders
