#pragma once

#include "decoders/check/leftover.hpp"

namespace fewread::decoders {

/// How far healthy cells lie from the reference. Measured cells have heavy tails, and drift errs most on the largest
/// values, so a cell that a normal law would call stuck may only have wandered. This is the mean over a few such laws,
/// each weighted by how well it explains the largest departures that the reads show.
class Wander {
 public:
  /// `off_rail` holds the map's cells that lie on no rail, which are departures too.
  Wander(const Leftover& left, const std::vector<std::pair<Cell, Measurement>>& off_rail);

  /// The reads or the reference show a fixed departure.
  bool present() const { return fixed_ > 0; }

  struct Density {
    double value = 0;
    double decay = 0;  ///< minus the slope of its logarithm, away from 0
  };
  /// Of measuring this in a healthy cell.
  Density density(Cell cell, Measurement measured) const;

  /// The same at another variance, under the lightest tails that the reads allow: the best that more reads could show.
  /// `normal` disregards what they show of the tails.
  Wander at_best(double fixed, bool normal) const;

 private:
  /// A scale mixture of normal laws: each doubling of the width has `tail` times the weight. `proportional` is the
  /// share of the variance that goes with the square of the cell's value. Drift has its tail on one side.
  struct Law {
    double tail = 0;
    double proportional = 0;
    int side = 0;  ///< with the tail: 1 where a device has gained, -1 where it has lost, 0 for both
    double log_likelihood = 0;
    double weight = 0;
  };

  /// Calls `take` with the weight and the variance of each of a law's normal parts, on the side of `deviation`.
  void for_parts(const Law& law, Cell cell, double deviation, const auto& take) const;
  double square_of(Cell cell) const;

  const CellModel* cells_;
  double fixed_;
  double mean_square_ = 0;
  std::vector<Law> laws_;
};

}  // namespace fewread::decoders
