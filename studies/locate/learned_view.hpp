// What a check learned of the chip, as tables and as a picture.
#pragma once

#include "core/table.hpp"
#include "decoders/learned_chip.hpp"

namespace fewread::studies {

/// The two fields on a coarse grid; no rows if there are none.
Table field_table(const LearnedChip& chip, Shape shape);

/// A row for each channel of a direction whose channels err.
Table channel_table(const LearnedChip& chip);

/// Both as an SVG; empty if the chip has neither.
std::string draw_learned_chip(const LearnedChip& chip, Shape shape);

}  // namespace fewread::studies
