// On a measured tile, healthy cells wander more on some lines than on others.
#pragma once

#include <vector>

#include "decoders/evidence.hpp"

namespace fewread::decoders {

/// Each line's noise variance, as a multiple of the one that `evidence` was whitened by, from residuals that hold no
/// known fault. It is shrunk toward the lines' mean. A direction whose lines look alike gets none, unless `uneven` says
/// that they are known to differ.
Both<std::vector<float>> line_variances(const Evidence& evidence, bool uneven);

}  // namespace fewread::decoders
