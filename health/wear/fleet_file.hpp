// Text files whose columns are unit, time and wear.
#pragma once

#include <cstdint>
#include <filesystem>

#include "core/options.hpp"
#include "health/wear/fleet.hpp"
#include "io/dates.hpp"

namespace fewread::health {

/// What a reading below an earlier one means.
enum class FallingWear : std::uint8_t {
  Refuse,
  Hold,   ///< noise: the highest reading so far stands
  Reset,  ///< the counter started again from zero
};

struct FleetFormat {
  io::DateOrder date_order = io::DateOrder::Unknown;
  FallingWear falls = FallingWear::Refuse;
  std::string time_unit;  ///< of times that are plain numbers
};

/// --time-unit, --date-order and --falls, which the reader's messages name. A verb that reads a fleet declares them.
Options fleet_format_options();
FleetFormat fleet_format(const Settings& settings);

/// Rows come in any order, with or without a header. A refusal names the line, and the unit where there is one.
Fleet read_fleet(const std::filesystem::path& path, const FleetFormat& format = {});
Fleet parse_fleet(std::string_view text, const std::string& name, const FleetFormat& format = {});

}  // namespace fewread::health
