#pragma once

#include <string>
#include <vector>

#include "core/geometry.hpp"

namespace fewread::studies {

struct MappedFault {
  enum class Kind : std::uint8_t {
    Found,       ///< reported, and true where the truth is known
    Missed,      ///< visible and not reported
    FalseAlarm,  ///< reported and not a visible fault
    Faint,       ///< stuck, but too close to its healthy value to count
  };

  Cell cell;  ///< a row or column of -1 stands for the whole line
  Kind kind = Kind::Found;
};

/// The tile with row 0 at the top and a marker for each fault, as a self-contained SVG.
std::string draw_fault_map(const std::string& title, Shape shape, const std::vector<MappedFault>& faults);

}  // namespace fewread::studies
