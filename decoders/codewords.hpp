// Dense probes that give each line a signature far from every other line's, whatever their signs.
#pragma once

#include <cstdint>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "core/reader.hpp"

namespace fewread::decoders {

/// More probes than this part the lines as well with random signs.
inline constexpr int kLongestCode = 24;

enum class Levels : std::uint8_t {
  Signs,   ///< +-1 only
  Graded,  ///< anything within +-1, which parts many more lines where the probes are few
};

/// One probe a row. The code depends on the sizes alone; the stream deals its words to the lines and flips them.
Matrix coded_probes(int count, int lines, Levels levels, Stream stream);

/// Probes that each take one phase. They drive the groups of lines in turn, with a code in each group. For a chip with
/// one sign, a line is driven in half of its group's reads, and no two in the same ones while other words are left.
Matrix phased_probes(int count, int lines, InputLimits limits, Levels levels, Stream stream);

}  // namespace fewread::decoders
