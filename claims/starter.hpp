#pragma once

#include <string>
#include <string_view>

#include "studies/harness/study.hpp"

namespace fewread::claims {

/// The text of a commented criteria file for the study. Its id is the nearest valid one to `name`.
std::string starter_criteria(std::string_view name, const studies::Study& study);

}  // namespace fewread::claims
