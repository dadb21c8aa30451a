#pragma once

#include "api/verb.hpp"
#include "studies/locate/saving.hpp"
#include "studies/own_tile/read_journal.hpp"

namespace fewread::api {

/// Saves a check where there is a folder for it. The map is given even if that fails.
Reply reply_to_check(const Invocation& invocation, const Options& in_effect,
                     const std::shared_ptr<const studies::Localization>& result,
                     const std::optional<studies::CheckFolder>& out, studies::ReadJournal& journal, bool tells_remarks);

}  // namespace fewread::api
