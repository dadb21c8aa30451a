// One check of one tile, simulated or your own.
#pragma once

#include "api/library/method.hpp"
#include "decoders/answer.hpp"

namespace fewread {
inline namespace v1 {

/// The map's cells are in order, with deviations in the units of the reference, as are the readings.
struct CheckResult : Answer {
  std::string method;  ///< on a Reader that is forward only, the forward form of the one asked for
  std::string design;
  std::vector<std::string> notes;  ///< on flags that had no effect
};

/// Flags: method (a built-in one or one of `own`), reads, design, max-reads, noise, max-faults, visible,
/// stuck-high-share and seed. Without a number of reads, it reads on while that helps.
/// What the Reader throws passes through.
CheckResult locate(Reader& reader, const Reference& reference, const Flags& flags = {},
                   const std::vector<Method>& own = {});

}  // namespace v1
}  // namespace fewread
