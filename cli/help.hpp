#pragma once

#include <string>
#include <string_view>

#include "api/verb.hpp"

namespace fewread::cli {

/// The library's verbs, and `help`.
std::vector<api::Verb> command_verbs();

api::Verb help_verb();

/// The list of verbs, for a terminal.
std::string overview_help();

/// One verb's usage, options and examples, for a terminal.
std::string verb_help(const api::Verb& verb);

// The words that the help, the manual page and the completion scripts share.

inline constexpr const char* kPurpose = "fewread finds stuck cells in analog crossbars with few reads.";
inline constexpr const char* kConventions =
    "Results go to stdout, and progress and errors to stderr. Lists are separated by commas. A switch that --config "
    "turned on is turned off by --NAME=false.";
inline constexpr const char* kExitCodes =
    "Exit status: 0 done, 1 a check failed, 2 bad input, 3 could not finish (out of memory, or the output could not be "
    "written), 130 interrupted.";

/// "--seed N".
std::string flag_with_value(const Option& option);

/// An option's help, with its choices, range and default.
std::string meaning_with_default(const Option& option);

/// The text with a backslash before each of the `special` characters.
std::string escaped(const std::string& text, std::string_view special);

}  // namespace fewread::cli
