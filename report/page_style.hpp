#pragma once

#include <string_view>

namespace fewread::report {

/// The CSS of everything that report/page writes.
std::string_view page_style();

}  // namespace fewread::report
