// `locate` on a user's own chip.
#pragma once

#include "studies/locate/localization.hpp"

namespace fewread {

/// --forward-in, --forward-out, --transposed-in and --transposed-out.
Options recorded_options();

Localization locate_recorded(const Settings& settings, const std::vector<Method>& offered);

Localization locate_on_hardware(const Settings& settings, const std::vector<Method>& offered, std::uint64_t seed,
                                ReadJournal& journal);

}  // namespace fewread
