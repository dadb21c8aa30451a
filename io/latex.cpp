#include "io/latex.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/table_text.hpp"

namespace fewread::io {
namespace {

/// A longer entry is wrapped in a box.
constexpr size_t kLongestUnwrapped = 36;

/// With true minus signs, and 1e-05 as a power of ten.
std::string latex_number(std::string_view text) {
  if (text == "-") return "--";
  const std::string_view number = text.substr(0, number_length(text));
  if (const size_t e = number.find('e'); e != std::string_view::npos) {
    return fmt::format(R"(${}\times10^{{{}}}${})", number.substr(0, e), parse_number(number.substr(e + 1)).value_or(0),
                       latex_text(text.substr(number.size())));
  }
  std::vector<std::string> pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t dash = std::min(text.find('-', start), text.size());
    pieces.push_back(latex_text(text.substr(start, dash - start)));
    start = dash + 1;
  }
  return join(pieces, "$-$");
}

std::string latex_cell(const SetCell& cell, const SetColumn& column) {
  if (column.numeric) {
    return latex_number(cell.text) + (cell.padding.empty() ? "" : R"(\phantom{)" + cell.padding + "}") +
           (column.has_asides ? " & " + latex_number(cell.aside) : "");
  }
  const std::string text = (cell.indented ? R"(\quad )" : "") + latex_text(cell.text);
  return cell.text.size() > kLongestUnwrapped ? R"(\parbox[t]{14em}{\raggedright )" + text + R"(\strut})" : text;
}

std::string latex_row(const std::vector<std::string>& cells) { return join(cells, " & ") + " \\\\\n"; }

}  // namespace

std::string latex_text(std::string_view text) {
  // A bracket or a star at the start of a row would be read as part of the \\ before it.
  static const std::map<char, const char*> special{{'\\', R"(\textbackslash{})"},
                                                   {'{', R"(\{)"},
                                                   {'}', R"(\})"},
                                                   {'$', R"(\$)"},
                                                   {'&', R"(\&)"},
                                                   {'#', R"(\#)"},
                                                   {'%', R"(\%)"},
                                                   {'_', R"(\_)"},
                                                   {'~', R"(\textasciitilde{})"},
                                                   {'^', R"(\textasciicircum{})"},
                                                   {'<', R"(\textless{})"},
                                                   {'>', R"(\textgreater{})"},
                                                   {'|', R"(\textbar{})"},
                                                   {'`', R"(\textasciigrave{})"},
                                                   {'"', R"(\texttt{\char34})"},
                                                   {'[', "{[}"},
                                                   {'*', "{*}"}};
  std::string out;
  for (const char c : one_line(text)) {
    if (out.ends_with(c) && (c == '-' || c == '\'' || c == ',')) out += "{}";  // a pair would be a ligature
    const auto found = special.find(c);
    out += found == special.end() ? std::string(1, c) : found->second;
  }
  return out;
}

std::string latex_comment(std::string_view text) { return "% " + one_line(text) + "\n"; }

std::string latex_table(const SetTable& table) {
  if (table.columns.empty()) return "";
  std::string preamble;
  std::vector<std::string> cells;
  for (const SetColumn& column : table.columns) {
    preamble += column.has_asides ? "r@{~}l" : column.numeric ? "r" : "l";
    const std::string heading = latex_text(column.heading);
    cells.push_back(column.has_asides ? R"(\multicolumn{2}{c}{)" + heading + "}" : heading);
  }
  const size_t span = table.columns.size() + std::ranges::count_if(table.columns, &SetColumn::has_asides);
  std::string out = fmt::format("\\begin{{tabular}}{{{}}}\n\\toprule\n{}", preamble, latex_row(cells));
  for (const SetPart& part : table.parts) {
    out += "\\midrule\n";
    if (!part.title.empty())
      out += latex_row({fmt::format(R"(\multicolumn{{{}}}{{l}}{{\emph{{{}}}}})", span, latex_text(part.title))});
    for (const std::vector<SetCell>& row : part.rows) {
      std::ranges::transform(row, table.columns, cells.begin(), latex_cell);
      out += latex_row(cells);
    }
  }
  return out + "\\bottomrule\n\\end{tabular}\n";
}

}  // namespace fewread::io
