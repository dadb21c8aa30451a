#pragma once

#include <string>
#include <vector>

namespace fewread {

/// The words as one line that a POSIX shell reads back as the same words. Only those that need it are quoted.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace fewread
