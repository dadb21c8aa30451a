#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/verb.hpp"

namespace fewread::api {

/// The options of every verb, less those whose names this one declares itself.
Options common_options_of(const Verb& verb);

/// Whether --help or -h is among the words that follow a verb.
bool asks_for_help(const std::vector<std::string>& words);

/// Checks the words that follow a verb.
Invocation parse_command_line(const Verb& verb, const std::vector<std::string>& words);

}  // namespace fewread::api
