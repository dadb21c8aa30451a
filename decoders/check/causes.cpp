#include "decoders/check/causes.hpp"

#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "core/vector_math.hpp"
#include "decoders/learning/learned_reference.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

/// "3, 7 and 2 more".
std::string some_of(const std::set<int>& numbers) {
  constexpr size_t kShown = 6;
  std::vector<std::string> shown;
  for (const int number : numbers) {
    if (shown.size() < kShown) shown.push_back(std::to_string(number));
  }
  return join(shown, ", ") + (numbers.size() > kShown ? fmt::format(" and {} more", numbers.size() - kShown) : "");
}

/// Of the outputs that random signs give, in units of the largest weight.
double typical_output(Direction d, const Reference& reference) {
  return std::sqrt(energy(weights_of(reference.cells()).values()) / static_cast<float>(reference.shape().outputs(d))) /
         reference.top();
}

Cause smooth_field(const LearnedChip& chip, Shape shape) {
  const auto [least, most] = extremes(field_of(chip.gain_terms, shape).values());
  const auto [lowest, highest] = extremes(field_of(chip.shift_terms, shape).values());
  return {"smooth-field",
          fmt::format(
              "The cells differ from the reference smoothly over the tile, as under wire resistance or uneven drift: "
              "by a gain from {:.2f} to {:.2f}, and a shift from {:.2f} to {:.2f} of the largest weight. A fit took "
              "that out.",
              1 + least, 1 + most, lowest, highest)};
}

}  // namespace

Cause bad_reads(Direction d, const std::set<int>& reads, bool mended) {
  const bool one = reads.size() == 1;
  return {"bad-read", fmt::format("The {} read{} {} (from 0) fit{} no others, as after a missed trigger{}. Check "
                                  "the instrument's timing.",
                                  name_of(d), one ? "" : "s", some_of(reads), one ? "s" : "",
                                  !mended ? ""
                                  : one   ? ", and was left out"
                                          : ", and were left out")};
}

Cause clipping(Direction d, double share, bool mended) {
  return {"clipping", fmt::format("{:.2g}% of the {} outputs are pinned at one value, so they were clipped{}. Lower "
                                  "the probes' amplitude, or give --adc-bits and --adc-range.",
                                  100 * share, name_of(d), mended ? " and count only as bounds" : "")};
}

Cause channel_errors(Direction d, ChannelError kind, const ChannelErrors& errors, bool mended) {
  const char* lines = d == Direction::Forward ? "row" : "column";
  const bool gain = kind == ChannelError::Gain;
  const std::string which =
      errors.shared > 0 ? fmt::format("The {}s' channels have {} errors of about", lines, gain ? "gain" : "offset")
                        : fmt::format("The channel of {} {} is biased, with {} error of up to", lines,
                                      some_of(errors.lines), gain ? "a gain" : "an offset");
  return {gain ? "channel-gains" : "channel-offsets",
          fmt::format("{} {:.0f}%{}{}. {}", which, 100 * errors.size, gain ? "" : " of a typical output",
                      mended ? "; a fit took that out" : "",
                      gain ? "Calibrate each channel's gain." : "Subtract a read with no input from every read.")};
}

std::vector<Cause> causes_of(const LearnedChip& chip, const Reference& reference) {
  std::vector<Cause> causes;
  for (const Direction d : kDirections) {
    if (!chip.lost[d].empty()) causes.push_back(bad_reads(d, chip.lost[d], true));
    if (chip.pinned_share[d] > 0) causes.push_back(clipping(d, chip.pinned_share[d], true));
    if (!chip.gains[d].empty())
      causes.push_back(channel_errors(d, ChannelError::Gain, {.shared = 1, .size = chip.gain_spread[d]}, true));
    if (chip.offsets[d].empty()) continue;
    const double size = chip.offset_spread[d] / typical_output(d, reference);
    causes.push_back(channel_errors(d, ChannelError::Offset, {.shared = 1, .size = size}, true));
  }
  if (chip.has_field()) causes.push_back(smooth_field(chip, reference.shape()));
  if (chip.curvature != 0) {
    causes.push_back(
        {"curved-iv",
         fmt::format("The cells' current is not proportional to their drive: half the drive gives {:.0f}% of "
                     "the current. A fit took that out.",
                     100 * bent(Matrix(1, 1, 0.5F), chip.curvature)(0, 0))});
  }
  return causes;
}

}  // namespace fewread::decoders
