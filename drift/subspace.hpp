#pragma once

#include "drift/corrector.hpp"

namespace fewread::drift {

/// A layer's inputs lie mostly along a few directions U, and only the error along those matters. This stores W U, reads
/// the tile forward along U, and keeps a smooth gain for each row and a low-rank patch: y = g o (W_now x) + D U x.
std::unique_ptr<Corrector> prepare_subspace(const Programming& programming);

/// The paper's M3, which that builds on: one read along each leading direction, and the change since programming as the
/// patch.
std::unique_ptr<Corrector> prepare_plain_subspace(const Programming& programming);

}  // namespace fewread::drift
