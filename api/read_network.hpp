// From a user's options to the network that a study runs.
#pragma once

#include "chip/chip.hpp"
#include "core/options.hpp"
#include "studies/network/resnet.hpp"

namespace fewread::api {

/// --data, --weights, --images, --calibration-images, --backend and --precision.
Options resnet_options();
studies::ResnetSpec read_resnet(const Settings& settings, const chip::Chip& chip, bool with_converters);

/// --model, --task, --data, --samples and --analog.
Options model_options();
/// Both sets, with --programming and --chips.
Options network_options();

/// Whether the caller brought a network, or the settings name a model or a whole checkpoint.
bool has_own_network(const Settings& settings);
/// That network; null where there is none.
std::shared_ptr<const studies::Network> read_own_network(const Settings& given);
/// That network or else the ResNet-9, on the chip's tiles.
std::shared_ptr<const studies::DeployedNetwork> read_network(const Settings& settings, const chip::Chip& chip,
                                                             bool with_converters);
/// --chips, or else enough for an interval where `wanted`.
int read_chips(const Settings& settings, bool wanted);

}  // namespace fewread::api
