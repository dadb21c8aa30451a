#pragma once

#include <string>
#include <vector>

#include "api/verb.hpp"

namespace fewread::cli {

/// fewread(1), in roff.
std::string manual_page(const std::vector<api::Verb>& all);

}  // namespace fewread::cli
