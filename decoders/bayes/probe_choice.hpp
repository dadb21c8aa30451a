#pragma once

#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// The next probe, as one row. Noise grows with the drive, so it goes to the lines in doubt, with signs and levels that
/// set rival explanations of one output apart. `noise` is in units of the largest weight. The probe keeps to what
/// costs the chip few phases.
Matrix choose_probe(const Posterior& posterior, Direction direction, const Noise& noise, InputLimits limits,
                    Stream stream);

}  // namespace fewread::decoders
