#pragma once

#include "decoders/evidence.hpp"

namespace fewread::decoders {

/// A clipped output says only that the true one lay beyond it, so it takes its expected value given that, which is
/// expectation maximisation. Returns what that adds to each residual. `left` is not weighed, and lacks the known
/// faults.
Both<Matrix> fill_clipped(const Evidence& left, const Both<Matrix>& outputs, const Both<OutputRange>& range, float unit,
                          const Noise& noise, const Reference& reference);

}  // namespace fewread::decoders
