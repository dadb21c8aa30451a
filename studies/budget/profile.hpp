// A closer look at a chosen design than its outcomes give: which sizes of fault it finds.
#pragma once

#include <cmath>
#include <vector>

#include "studies/trials/batch.hpp"

namespace fewread::studies {

/// A visible fault, with its deviation as a share of the largest weight.
struct SizedFault {
  float size = 0;
  bool found = false;
};

struct DesignProfile {
  double smallest_deviation = NAN;
  double median_miss = NAN;  ///< the size of the visible faults that were missed
};

/// The size from which 95% of faults are found: where the best rising fit of that share against size crosses 0.95.
/// It is always the size of a fault that was found. NaN if fewer than 60 faults lie above it.
double smallest_reliable_size(std::vector<SizedFault> faults);

/// From the first instances of a batch, as many as hold 12,000 faults. Only those with an escape are checked again.
DesignProfile profile_design(const Batch& batch, const std::vector<Outcome>& outcomes, const TileBank& bank,
                             Executor& executor, Stage stage);

}  // namespace fewread::studies
