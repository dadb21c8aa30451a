#include "core/shell_line.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <string_view>

#include "core/text.hpp"

namespace fewread {

std::string shell_line(const std::vector<std::string>& words) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:%@=";
  std::vector<std::string> quoted = words;
  for (std::string& word : quoted) {
    if (word.empty() || word.find_first_not_of(kPlain) != std::string::npos)
      word = "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
  }
  return join(quoted, " ");
}

}  // namespace fewread
