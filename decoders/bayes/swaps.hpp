#pragma once

#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// Two faults (i, j) and (k, l) may really be (i, l) and (k, j). Those four cells form a loop, around which belief
/// propagation counts its own messages again and grows sure without cause. This weighs each such swap exactly, given
/// the other faults, and moves to it the probability that it lacks.
void weigh_swaps(Posterior& posterior, Evidence evidence, const Prior& prior);

}  // namespace fewread::decoders
