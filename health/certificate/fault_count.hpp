// How many faults a map of `fewread locate` lists.
#pragma once

#include "health/certificate/fact.hpp"

namespace fewread::health {

/// Sets stuck_cells, stuck_lines and not_sparse from a map in JSON or CSV. Returns a finding for a map that may lack
/// some of the tile's faults, whose counts are then only floors.
std::optional<std::string> read_fault_facts(const Source& source, FactSheet& facts);

}  // namespace fewread::health
