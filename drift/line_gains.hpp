// Corrections by gains alone.
#pragma once

#include "drift/corrector.hpp"

namespace fewread::drift {

/// One gain for the tile, from forward reads.
std::unique_ptr<Corrector> prepare_global_gain(const Programming& programming);

/// The paper's B8: the best of one gain, row gains, column gains and both, from 8 reads a direction, with a bias. It
/// picks by the true output error, so it is an oracle.
std::unique_ptr<Corrector> prepare_best_gains(const Programming& programming);

/// The same with the gains of least squared error, which are those that the paper used.
std::unique_ptr<Corrector> prepare_least_squares_gains(const Programming& programming);

}  // namespace fewread::drift
