#pragma once

#include <span>

namespace fewread::studies {

/// The spares that one simulated tile has used.
struct SpareUse {
  double steady = 0;   ///< on day one and on false alarms, which do not go with the tile's rate of faults
  double by_rate = 0;  ///< on the faults that came since
  double rate = 1;     ///< the rate that the tile drew, over the mean rate
};

struct SpareSizing {
  double spares = 0;
  bool extrapolated = false;  ///< the chance asked of one tile is rarer than the simulated tiles could show
};

/// The spares that each of `tiles` tiles needs, so that, with 99% confidence, any of them runs out with at most this
/// chance. Rates are gamma-distributed, with a standard deviation of `rate_spread` times their mean.
///
/// A few tiles cannot show the tail of the rates, so it is taken from that law. They give the spares that a tile uses
/// at a given rate, at its upper 99.5% bound, and how much more than a Poisson count that varies, at the same bound
/// where the excess is significant. The answer is never below the most that was seen, if that was within the asked
/// chance.
SpareSizing size_spares(std::span<const SpareUse> used, double rate_spread, double tiles, double max_exhaustion);

}  // namespace fewread::studies
