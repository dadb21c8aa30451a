// The paper's M4: drift as W o F, with F a sum of 4 x 4 cosines fitted to stored probes.
#pragma once

#include "drift/corrector.hpp"

namespace fewread::drift {

/// Subtracts W o F digitally, so it needs the weights at every inference.
std::unique_ptr<Corrector> prepare_ideal_field(const Programming& programming);
/// Multiplies by 1 / (1 + F) on the same cosines, in four analog passes.
std::unique_ptr<Corrector> prepare_full_field(const Programming& programming);
/// The same cut to rank 1: a gain on each input and each output.
std::unique_ptr<Corrector> prepare_rank1_field(const Programming& programming);

}  // namespace fewread::drift
