#pragma once

#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// The next probe, as one row. Noise grows with the drive, so it goes to the lines in doubt, with signs and levels that
/// set rival explanations of one output apart. `noise` is in units of the largest weight.
Matrix choose_probe(const Posterior& posterior, Direction direction, const Noise& noise, Stream stream);

}  // namespace fewread::decoders
