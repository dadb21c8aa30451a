#pragma once

#include "chip/chip.hpp"

namespace fewread::studies {

/// Faults from a table with the columns row and col, and optionally rail (high or on, low or off) and device. Without a
/// rail, the sign of a column `deviation` gives it. An instance that has fewer faults than the list draws among them.
chip::OwnFaults read_fault_list(const std::string& path, const chip::CellLayout& layout);

}  // namespace fewread::studies
