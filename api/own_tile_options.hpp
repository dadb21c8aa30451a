// The options of a check, and of a user's own tile.
#pragma once

#include "api/read_chip.hpp"
#include "api/verb.hpp"
#include "studies/locate/planned_check.hpp"
#include "studies/own_tile/reader.hpp"

namespace fewread::api {

/// --reference, --known, --previous, --commissioned, the units, and those of tile_options() that describe a real tile
/// too.
Options own_tile_options();
/// --reference, or else the one that --commissioned holds.
std::string reference_of(const Settings& settings);
studies::OwnTileSpec read_own_tile(const Settings& settings);
studies::StatedRails read_rails(const Settings& settings);

/// --hardware, --amplitude, --read-timeout and --max-reads.
Options hardware_options();
studies::HardwareSpec read_hardware(const Settings& settings, const io::ReadFunction& function);

/// The method and its design, the hints, --max-reads, --visible and --stuck-high-share.
Options check_options(const std::vector<Method>& offered);
studies::CheckRequest read_check(const Settings& settings);

}  // namespace fewread::api
