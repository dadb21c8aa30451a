// Tiles with several faults on each line.
#pragma once

#include <vector>

#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// Whether these faults explain more of the reads than any as many wrong cells could. `whole` says that the evidence
/// still holds them.
bool beyond_chance(const std::vector<Candidate>& faults, Evidence evidence, bool whole);

/// The faults that a pursuit finds while it lowers its threshold with the residual. There are none unless they explain
/// the reads beyond chance.
std::vector<Candidate> find_crowd(const Probes& probes, const Both<Matrix>& residuals, const Reference& reference);

}  // namespace fewread::decoders
