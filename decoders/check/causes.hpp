// The words for what is wrong with a chip or its reads.
#pragma once

#include "decoders/check/defects.hpp"

namespace fewread::decoders {

// Each of these says what to do about it, and whether the check `mended` it.
Cause bad_reads(Direction d, const std::set<int>& reads, bool mended);
Cause clipping(Direction d, double share, bool mended);
Cause channel_errors(Direction d, ChannelError kind, const ChannelErrors& errors, bool mended);

/// All that a method learned of the chip.
std::vector<Cause> causes_of(const LearnedChip& chip, const Reference& reference);

}  // namespace fewread::decoders
