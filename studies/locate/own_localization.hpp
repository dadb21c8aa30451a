// `locate` on a user's own tile.
#pragma once

#include <functional>

#include "studies/locate/localization.hpp"
#include "studies/own_tile/reader.hpp"
#include "studies/own_tile/readings_files.hpp"

namespace fewread::studies {

Localization locate_recorded(const OwnTileSpec& spec, Both<ReadingsSource> sources, const CheckRequest& asked,
                             const std::vector<Method>& offered);

/// The journal gets each read as it comes. `tell` hears where those are, if the check ends without an error that says
/// so.
Localization locate_on_hardware(const OwnTileSpec& spec, const HardwareSpec& hardware, const CheckRequest& asked,
                                const std::vector<Method>& offered, ReadJournal& journal,
                                const std::function<void(const std::string&)>& tell);

/// Reads every cell `repeats` times in each direction. The result has the day-one faults, and what to store.
Localization commission_on_hardware(const OwnTileSpec& spec, const HardwareSpec& hardware, int repeats,
                                    ReadJournal& journal, const std::function<void(const std::string&)>& tell);

}  // namespace fewread::studies
