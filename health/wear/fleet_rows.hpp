// The rows of a fleet's file as numbers, before they are gathered into units.
#pragma once

#include <string>
#include <vector>

#include "io/dates.hpp"

namespace fewread::health {

struct FleetRow {
  std::string unit;
  double time = 0;
  double wear = 0;  ///< NaN for no value
  size_t line = 0;
};

struct FleetRows {
  std::vector<FleetRow> rows;
  std::string time_unit;
  std::vector<std::string> notes;
};

FleetRows parse_fleet_rows(std::string_view text, const std::string& name, io::DateOrder order);

}  // namespace fewread::health
