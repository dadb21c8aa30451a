#pragma once

#include <vector>

#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// A shorted cell lies so far beyond the rails that its row and its column look dead. This adds each cell that alone
/// explains such lines, and refits those that are known. `left` holds the residuals less the known ones. Returns
/// whether `shorts` holds any.
bool fit_shorts(const Probes& probes, const Both<Matrix>& left, const Reference& reference,
                std::vector<Candidate>& shorts);

}  // namespace fewread::decoders
