// A result as sentences and tables, which each format then sets in its own way.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/table.hpp"

namespace fewread::report {

/// Tables under a caption, or sentences.
struct Passage {
  std::string caption;
  std::vector<Table> parts;  ///< several are one table in LaTeX and HTML, as io/typeset describes
  std::vector<std::string> sentences;
  bool listed = false;  ///< the sentences are separate points
};

using Layout = std::vector<Passage>;

/// As "text", "markdown" or "latex", where the sentences are comments.
std::string format_layout(const Layout& layout, std::string_view format);

}  // namespace fewread::report
