#pragma once

#include <vector>

#include "decoders/bayes/noise_fit.hpp"
#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// Adds the loud lines, those of weight 0, that a few stuck cells cannot explain: their outputs are far too large, or
/// are those of a line that is stuck on one rail from end to end.
void find_dead_lines(const Probes& probes, const Both<Matrix>& residuals, const LineWeights& weights,
                     const Prior& prior, std::vector<Line>& dead);

/// Adds the lines whose outputs stay at one value where they should vary, as behind a dead converter. Residuals are
/// `unit` times as large as outputs.
void find_silent_lines(const Probes& probes, const Both<Matrix>& outputs, float unit, const Both<Matrix>& residuals,
                       const LineWeights& weights, std::vector<Line>& dead);

/// Silences the line's own outputs. Driven, it disturbs every crossing line by an unknown amount, so those reads are
/// rotated until only one of them drives it, and that one is dropped.
void remove_line(Evidence& reads, Line line);

}  // namespace fewread::decoders
