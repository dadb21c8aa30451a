#pragma once

#include <vector>

#include "decoders/bayes/kernels.hpp"
#include "decoders/constants.hpp"
#include "decoders/evidence.hpp"
#include "decoders/fault_map.hpp"

namespace fewread::decoders {

/// A cell that may be stuck. Deviations are in units of the largest weight.
struct Candidate {
  Cell cell;
  float probability = 0;  ///< of a visible fault
  float deviation = 0;    ///< of its likeliest hypothesis
  float off_rail = 0;     ///< the share of the probability in which the cell is not on a rail
  float wandering = 0;    ///< the probability that it is healthy, and has wandered far
};

/// offset + slope times each value.
struct RailDeviations {
  float offset = 0;
  float slope = 0;
  std::span<const float> values;
};

/// What is assumed of faults before the reads are weighed. The decoder learns all of it from the reads.
struct Prior {
  const Reference* reference = nullptr;
  float visible = 0.1F;
  float gain = 1;               ///< of healthy devices, over what the reference expects
  float shift = 0;              ///< of every healthy cell, beyond that
  double faults = 1;            ///< expected on the tile
  double off_rail_share = 0;    ///< of faults
  double wander = 0;            ///< variance of healthy cells that the reference does not account for
  double tail = 1;              ///< how many of them wander far, as a multiple of what Student's t gives
  std::vector<Candidate> sure;  ///< from an earlier pass; they set the deviations that off-rail hypotheses take

  /// Of a cell that sticks in this mode, as the reads see it.
  float deviation(const StuckMode& mode, Cell cell) const;
  /// The same for each cell of a line. The result may lie in `scratch`.
  RailDeviations deviations(const StuckMode& mode, Line line, std::vector<float>& scratch) const;
  /// The least deviation of a visible fault on this line, behind its wires.
  float visible_on(Line line) const;
};

/// A candidate below this is never worth reporting.
inline constexpr float kRankedProbability = 0.05F;

struct Posterior {
  std::vector<Candidate> candidates;  ///< those above kRankedProbability first, in order; the rest is spread thinly
  Both<Doubts> lines;                 ///< by sensed line, over all cells
  double visible_faults = 0;          ///< expected
  double unseen_share = 1;            ///< of the prior's visible faults, those that the reads could have missed
  double thin_faults = 0;             ///< expected visible faults on lines where the reads show nothing
  double faults = 0;                  ///< the estimate of Prior::faults
};

/// In units of the largest weight, the furthest that a stuck device can move a cell; at least 2, as in offset encoding.
float largest_deviation(const Reference& reference);

}  // namespace fewread::decoders
