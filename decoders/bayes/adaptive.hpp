#pragma once

#include <memory>

#include "decoders/decoder.hpp"
#include "decoders/probe_plan.hpp"

namespace fewread::decoders {

struct AdaptiveDesign {
  int most_reads = 0;
  double doubt = 0;  ///< it stops when the expected F1 is within this of 1
  Sides sides = Sides::Both;
  InputLimits limits;
};

/// Chooses each probe from the posterior so far.
std::shared_ptr<const Decoder> adaptive_decoder(const AdaptiveDesign& design);

}  // namespace fewread::decoders
