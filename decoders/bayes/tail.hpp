// Where healthy cells wander, a few may wander far.
#pragma once

#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// Student's t with 4 degrees of freedom, which measured RRAM comes near.
struct Tail {
  double scale = 0;

  double density(double deviation) const;
  /// The chance of a larger deviation, on either side.
  double beyond(double deviation) const;
};

/// Of a healthy cell's deviation, as the reads measure it.
Tail tail_of(Cell cell, const Evidence& evidence, const Prior& prior);

/// The next Prior::tail: the cells that stand out and are put down to wandering, over those that the t would give.
double learn_tail(const Posterior& posterior, const Evidence& evidence, const Prior& prior);

}  // namespace fewread::decoders
