// How many faults a map of `fewread locate` lists.
#pragma once

#include <functional>

#include "health/certificate/fact.hpp"

namespace fewread {

struct FaultCount {
  size_t cells = 0;
  size_t lines = 0;
  bool complete = true;  ///< as far as the file says
};

/// The reader of fault lists in CSV, which lives above this folder.
using FaultListReader = std::function<FaultCount(const std::string& path)>;

/// Sets stuck_cells, stuck_lines and not_sparse from a map in JSON or CSV. Returns a finding for a map that may lack
/// some of the tile's faults, whose counts are then only floors.
std::optional<std::string> read_fault_facts(const Source& source, const FaultListReader& read_list, FactSheet& facts);

}  // namespace fewread
