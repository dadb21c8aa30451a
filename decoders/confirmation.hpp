#pragma once

#include "core/random.hpp"
#include "core/reference.hpp"
#include "decoders/fault_map.hpp"

namespace fewread::decoders {

/// Reads the suspects again, forward, with only their own columns driven, and returns those that bear it out. It takes
/// at most `most_reads` reads, and stops once every suspect is decided.
std::vector<Suspect> confirm(Reader& reader, const Reference& reference, const std::vector<Suspect>& suspects,
                             int most_reads, Stream stream);

}  // namespace fewread::decoders
