// From a user's options to the typed descriptions that the studies take. Below this, no option is looked up by name.
#pragma once

#include "api/chip_from_settings.hpp"
#include "api/chip_options.hpp"
#include "studies/trials/lone_instance.hpp"

namespace fewread::api {

/// What a verb does with a chip, as far as that decides which options have an effect.
struct ChipUse {
  bool ages_further = false;   ///< than --age, as in a lifetime
  bool prices_checks = false;  ///< so it has a use of its own for --check-interval
  bool sums_slices = false;    ///< it reads the weights' outputs, whatever the controller could see
  bool needs_a_model = false;  ///< it has no commissioning to subtract
};

/// An option that the settings do not declare has its default. Refuses a flag that would have no effect.
studies::TileSetup read_setup(const Settings& given, ChipUse use = {});
/// The same for a real tile, where --previous stands for the baseline last-check, and an age for PCM cells.
studies::TileSetup read_own_setup(const Settings& given);
/// The tiles of --weights. Gives the setup those of --measured.
studies::WeightSource read_weights(const Settings& settings, studies::TileSetup& setup);
/// The share of cells with a stuck device, from a share that is as --rates-per says.
double share_of_cells(const Settings& settings, const chip::Chip& chip, double share);
chip::Costs read_costs(const Settings& settings, int tiles);

/// --faults, --instance, --weights and tile_options(): one simulated tile.
Options lone_options();
studies::LoneSpec read_lone(const Settings& settings, ChipUse use = {});

/// --methods, and those that it names. Methods that the baseline cannot serve are refused, or left out of the default.
Option methods_option(const std::vector<Method>& offered);
std::vector<Method> read_methods(const Settings& settings, const std::vector<Method>& offered,
                                 const studies::TileSetup& setup);

}  // namespace fewread::api
