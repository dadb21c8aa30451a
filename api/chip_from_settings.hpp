#pragma once

#include "chip/chip.hpp"
#include "core/options.hpp"

namespace fewread::api {

/// The options that only a device law gives an effect.
inline const std::vector<std::string> kDeviceEffects{"device", "programming-error", "drift",
                                                     "clamp",  "flicker-noise",     "flicker-memory"};

/// From settings that declare every option of a chip. Adds the files that it reads to `files`. Refuses options that
/// have no meaning together.
chip::Chip read_chip(const Settings& settings, std::vector<std::string>& files);

/// From those of input_options().
chip::Inputs read_inputs(const Settings& settings);

/// One value of the option `name`, such as "hotspot:2".
chip::Scenario read_scenario(const Settings& settings, std::string_view name, std::string_view text);

}  // namespace fewread::api
