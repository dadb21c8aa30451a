#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "core/shell_line.hpp"
#include "io/latex.hpp"
#include "io/table_text.hpp"
#include "report/layout.hpp"
#include "report/page_results.hpp"
#include "tests/testing.hpp"

namespace fewread {

TEST_CASE("a LaTeX table lines up its decimal points and brackets") {
  Table first({{"noise 1%", ColumnType::Text}, {"k_1", ColumnType::Text}, {"sum"}});
  first.add_row({"omp", "12 (0.93)", -0.25});
  first.add_row({"  worst", "below bar (0.85)", 1e-5});
  first.add_row({"[b]", "3.5", NAN});
  Table second({{"all", ColumnType::Text}, {"sum"}});
  second.add_row({"omp", 7});
  CHECK(io::latex_table(io::typeset({first, second})) == R"(\begin{tabular}{lr@{~}lr}
\toprule
 & \multicolumn{2}{c}{k 1} & sum \\
\midrule
\multicolumn{4}{l}{\emph{noise 1\%}} \\
omp & 12\phantom{.0} & (0.93) & $-$0.25 \\
\quad worst & below bar & (0.85) & $1\times10^{-5}$ \\
{[}b] & 3.5 &  & -- \\
\midrule
\multicolumn{4}{l}{\emph{all}} \\
omp &  &  & 7\phantom{.00} \\
\bottomrule
\end{tabular}
)");
}

TEST_CASE("no text can leave its cell, comment or element") {
  const std::string alphabet = "\\{}$&#%_~^<>\"'[]*()-e.1 \n\r";
  Draws draws{Stream(8)};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string text = trial % 2 == 0 ? "1 (" : "";
    for (int i = 0; i < trial % 9; ++i) text += alphabet[static_cast<size_t>(draws.uniform() * std::ssize(alphabet))];
    text += trial % 2 == 0 ? ")" : "";
    CAPTURE(text);
    Table table({{"a", ColumnType::Text}, {"b", ColumnType::Text}});
    table.add_row({text, text});
    const report::Layout layout{{.parts = {table}}, {.sentences = {text}}};

    const std::string latex = report::format_layout(layout, "latex");
    REQUIRE(std::ranges::count(latex, '\n') == 9);
    std::map<char, int> bare;
    const std::string tabular = format_table(table, "latex");
    for (size_t at = 0; at < tabular.size(); ++at) ++bare[tabular[at] == '\\' ? (++at, ' ') : tabular[at]];
    REQUIRE(bare['{'] == bare['}']);
    REQUIRE(bare['$'] % 2 == 0);
    REQUIRE(bare['&'] == (mentions(tabular, "r@{~}l") ? 3 : 2));
    REQUIRE(bare['%'] + bare['#'] + bare['_'] + bare['<'] == 0);

    const std::string markup = report::html::layout(layout).markup();
    REQUIRE(std::ranges::count(markup, '<') == std::ranges::count(markup, '>'));
  }
}

TEST_CASE("a page escapes what it is given") {
  const std::string tag = "<script>\"";
  Table table({{tag, ColumnType::Text, tag}});
  table.add_row({tag});
  const report::Html body = report::html::heading(1, tag, tag) + report::html::link(tag, tag) +
                            report::html::command(tag) + report::html::table(table, tag) +
                            report::html::facts({{tag, tag}}) +
                            report::html::chart({tag, tag, {{tag, {tag}, {tag}, {{tag, {1}, {1}}}}}}) + tag;
  CHECK_FALSE(mentions(report::html::page(tag, body), "<script"));
  CHECK(report::html::link(tag, tag).markup() == R"(<a href="#&#60;script&#62;&#34;">&#60;script&#62;&#34;</a>)");
}

TEST_CASE("a shell line quotes only what needs it") {
  CHECK(shell_line({"a", "--b=1%,2%", "", "it's", "$(c) *", "~"}) == R"(a --b=1%,2% '' 'it'\''s' '$(c) *' '~')");
}

}  // namespace fewread
