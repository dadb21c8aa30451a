// Fault maps as tables, which serve as --known at the next check.
#pragma once

#include <string>

#include "chip/wires.hpp"
#include "core/table.hpp"
#include "decoders/fault_map.hpp"

namespace fewread::studies {

/// row, col, deviation and probability. A whole row has no col, and a whole column no row.
Table fault_table(const FaultMap& map);

/// The inverse, from a file. Only row and col are needed; a deviation that is left out is NaN. The map is not
/// decided if a column `complete` says false.
FaultMap read_fault_map(const std::string& path, Shape shape);

/// `found` without the whole lines of `known`, their cells, and the cells whose deviation it does not give.
FaultMap without_known(FaultMap found, const FaultMap& known);

/// Takes off both maps the known cells that `found` brings back to within `least` of their weights. Returns how many.
int clear_healthy_again(FaultMap& found, FaultMap& known, double least);

/// Each cell with its deviation times `factor`.
std::vector<chip::Change> changes_of(const std::vector<Suspect>& cells, double factor = 1);

/// Both maps as one. The deviations of a cell that has moved again add up.
FaultMap with_known(const FaultMap& found, FaultMap known);

}  // namespace fewread::studies
