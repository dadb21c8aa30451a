#pragma once

#include <vector>

#include "decoders/evidence.hpp"

namespace fewread::decoders {

/// A cell chosen by the pursuit, with its least-squares deviation in units of the largest weight.
struct Pick {
  Cell cell;
  double deviation = 0;
  double variance = 0;  ///< of the deviation

  double score() const { return deviation * deviation / variance; }
};

/// Orthogonal matching pursuit: adds the cell of largest |correlation| / |signature| and refits, until that is below
/// `threshold` or `cap` cells are chosen. The picks' share is taken out of the evidence's residuals.
std::vector<Pick> pursue(Evidence& evidence, double threshold, int cap);

}  // namespace fewread::decoders
