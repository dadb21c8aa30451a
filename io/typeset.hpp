// A table taken apart for media with proportional type, where spaces cannot align numbers.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/table.hpp"

namespace fewread::io {

struct SetColumn {
  std::string heading;  ///< the column's name, with spaces for underscores
  std::string help;
  bool numeric = false;
  bool has_asides = false;
};

struct SetCell {
  std::string text;
  std::string padding;  ///< such as ".00": unseen room after the text, which lines up the decimal points
  std::string aside;    ///< what follows a number in brackets, such as "(0.93)"
  bool indented = false;
};

struct SetPart {
  std::string title;  ///< empty where there is one part
  std::vector<std::vector<SetCell>> rows;
};

struct SetTable {
  std::vector<SetColumn> columns;
  std::vector<SetPart> parts;
};

/// Several `parts` go under the headings of the first, and the name of each one's first column is its title.
/// A text column is numeric if all its entries are such as "12.5", "3%", "1.2 us" or "below bar (0.85)".
SetTable typeset(const std::vector<Table>& parts);

/// The length of the number that `text` begins with, or 0.
size_t number_length(std::string_view text);

}  // namespace fewread::io
