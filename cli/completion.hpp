#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/verb.hpp"

namespace fewread::cli {

/// The script that completes verbs, sub-commands, flags, choices and files in "bash", "zsh" or "fish".
std::string completion_script(std::string_view shell, const std::vector<api::Verb>& all);

}  // namespace fewread::cli
