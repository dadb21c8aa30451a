#include "health/certificate/fault_count.hpp"

#include <fmt/format.h>

#include "io/source.hpp"
#include "io/stored_map.hpp"
#include "studies/own_tile/known.hpp"

namespace fewread::health {

std::optional<std::string> read_fault_facts(const Source& source, FactSheet& facts) {
  const std::string text = io::read_delimited_text(source.file, io::kLargestMapBytes);
  const size_t first = text.find_first_not_of(" \t\r\n");
  struct {
    size_t cells = 0;
    size_t lines = 0;
    bool complete = true;  ///< as far as the file says
  } count;
  std::string lack = "is undecided, or of changes alone";
  if (first == std::string::npos || (text[first] != '{' && text[first] != '[')) {
    const FaultMap map = studies::read_fault_map(source.file, {kMaxLines, kMaxLines});
    count = {map.cells.size(), map.lines.size(), map.decided};
    facts.read("not_sparse", {}, source, "a map in CSV does not say; give the JSON of locate");
    if (count.cells + count.lines == 0) {
      facts.read("stuck_cells", {}, source, "the CSV is empty for a clean tile and for one too faulty to map");
      return std::nullopt;
    }
  } else {
    const io::StoredMap map = io::parse_stored_map(text, source.file);
    if (map.status == "not-sparse") {
      facts.read("not_sparse", true, source);
      for (const char* name : {"stuck_cells", "stuck_lines"}) facts.read(name, {}, source, "too many to map");
      return std::nullopt;
    }
    count = {map.cells, map.lines, map.is_whole()};
    lack = map.status == "undecided" ? "is undecided" : "is of changes alone";
    if (count.complete) facts.read("not_sparse", false, source);
  }
  for (const auto& [name, listed] : {std::pair("stuck_cells", count.cells), {"stuck_lines", count.lines}}) {
    if (count.complete) {
      facts.read(name, static_cast<double>(listed), source);
    } else {
      facts.read(name, {}, source, "the map " + lack).at_least = static_cast<double>(listed);
    }
  }
  if (count.complete) return std::nullopt;
  return fmt::format("the map in {} {}, so the tile may have faults that it does not list", source.file, lack);
}

}  // namespace fewread::health
