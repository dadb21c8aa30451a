// The edge between a user's words and a Chip: every option that describes one is declared here.
#pragma once

#include <string>
#include <vector>

#include "core/options.hpp"

namespace fewread::api {

// The options come in groups, and a verb takes those that concern it.

/// --chip, and what a product depends on: the tile's shape, its cells and devices, its wires and its converters.
Options array_options();
/// --age and --scenario.
Options age_options();
Option noise_option();
/// --believed, the noise and the directions of a probe's read.
Options read_options();
/// How a probe is applied; part of read_options().
Options input_options();
/// Those three groups, the faults and the baseline.
Options tile_options();
/// The time and the energy of a read, and the number of tiles.
Options cost_options();
/// How faults arrive over a chip's life, and its spares.
Options life_options();
/// The units of a user's own tile: --gain, --rails and --amplitude.
Options unit_options();

/// --weights, as tiles to locate faults on.
Option weights_option();
Option faults_option();

/// Every group.
Options chip_options();

/// The keys of a file of --chip or --believed, each of which may be a list. A path in it counts from its own folder.
Settings read_chip_file(const std::string& name);
const std::vector<std::string>& chip_presets();
/// The file of a preset, or else the name itself.
std::string chip_path(const std::string& name);

/// The same options, where each one of a chip takes a list that a study sweeps.
Options swept(Options options);
/// The same options, where this one has another default or help. An empty text changes nothing.
Options amended(Options options, std::string_view name, const std::string& fallback, const std::string& help = "");

}  // namespace fewread::api
