// Dense probes that give each line a signature far from every other line's, whatever their signs.
#pragma once

#include <cstdint>

#include "core/matrix.hpp"
#include "core/random.hpp"

namespace fewread::decoders {

enum class Levels : std::uint8_t {
  Signs,   ///< +-1 only
  Graded,  ///< anything within +-1, which parts many more lines where the probes are few
};

/// One probe a row. The code depends on the sizes alone; the stream deals its words to the lines and flips them.
Matrix coded_probes(int count, int lines, Levels levels, Stream stream);

}  // namespace fewread::decoders
