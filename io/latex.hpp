// LaTeX that needs the booktabs package and no other.
#pragma once

#include <string>
#include <string_view>

#include "io/typeset.hpp"

namespace fewread::io {

/// Text that LaTeX sets as it is written, on one line. Characters beyond ASCII stay UTF-8.
std::string latex_text(std::string_view text);

/// One line of comment, whatever the text holds.
std::string latex_comment(std::string_view text);

/// A tabular alone, for a table environment of the user's own.
std::string latex_table(const SetTable& table);

}  // namespace fewread::io
