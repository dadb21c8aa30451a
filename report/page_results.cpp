#include "report/page_results.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "io/typeset.hpp"

namespace fewread::report::html {
namespace {

constexpr size_t kMostRowsInView = 100;

Html set_cell(const io::SetCell& cell) {
  if (cell.indented) return element("span", cell.text, {{"class", "indented"}});
  // The style draws the padding, so that it is not copied with the number.
  return cell.padding.empty() ? cell.text : cell.text + element("span", {}, {{"data-pad", cell.padding}});
}

Html set_table(const io::SetTable& set, const std::string& caption) {
  std::vector<Heading> headings;
  for (const io::SetColumn& column : set.columns) {
    headings.push_back(
        {column.help.empty() ? column.heading : element("span", column.heading, {{"title", column.help}}),
         column.numeric});
    if (column.has_asides) headings.push_back({.aside = true});
  }
  std::vector<std::vector<Html>> rows;
  for (const io::SetPart& part : set.parts) {
    if (!part.title.empty()) rows.push_back({part.title});
    for (const std::vector<io::SetCell>& cells : part.rows) {
      std::vector<Html>& row = rows.emplace_back();
      for (size_t c = 0; c < cells.size(); ++c) {
        row.push_back(set_cell(cells[c]));
        if (set.columns[c].has_asides) row.emplace_back(cells[c].aside);
      }
    }
  }
  const Html whole =
      element("div", (caption.empty() ? Html() : note(caption)) + table(headings, rows), {{"class", "result"}});
  return rows.size() > kMostRowsInView ? details(fmt::format("A table of {} rows", rows.size()), whole) : whole;
}

}  // namespace

Html layout(const Layout& layout) {
  Html content;
  for (const Passage& passage : layout) {
    if (!passage.parts.empty()) content += set_table(io::typeset(passage.parts), passage.caption);
    if (passage.sentences.empty()) continue;
    content += passage.listed ? list({passage.sentences.begin(), passage.sentences.end()})
                              : note(join(passage.sentences, " "));
  }
  return element("div", content, {{"class", "results"}});
}

Html chart(const Chart& chart) {
  const ChartPieces pieces = draw_pieces(chart.panels);
  Html legend;
  for (const auto& [label, sample] : pieces.legend) legend += element("span", Html::trusted(sample) + label);
  Html panels;
  for (const std::string& panel : pieces.panels) panels += Html::trusted(panel);
  const size_t across = std::clamp<size_t>(pieces.panels.size(), 1, chart.panels_across);
  return element("figure",
                 element("figcaption", chart.title) + element("div", legend, {{"class", "legend"}}) +
                     element("div", panels, {{"class", "panels"}, {"style", fmt::format("--across: {}", across)}}),
                 {{"class", across == 1 ? "chart single" : "chart"}});
}

}  // namespace fewread::report::html
