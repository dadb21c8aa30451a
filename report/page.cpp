#include "report/page.hpp"

#include <fmt/core.h>

#include <array>

#include "io/svg.hpp"
#include "report/page_style.hpp"

namespace fewread::report {

Html::Html(std::string_view text) : markup_(io::escape_xml(text)) {}

Html Html::trusted(std::string markup) {
  Html piece;
  piece.markup_ = std::move(markup);
  return piece;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

namespace html {
namespace {

/// An element that ends a line of the file.
Html block_element(const char* tag, const Html& content, const Attributes& attributes = {}) {
  return element(tag, content, attributes) + "\n";
}

std::string class_of(Tone tone) { return std::array{"good", "bad", "unsure", "plain"}.at(static_cast<size_t>(tone)); }

}  // namespace

Html element(const char* tag, const Html& content, const Attributes& attributes) {
  std::string start = tag;
  for (const auto& [name, value] : attributes) {
    if (!value.empty()) start += fmt::format(R"( {}="{}")", name, io::escape_xml(value));
  }
  return Html::trusted(fmt::format("<{}>{}</{}>", start, content.markup(), tag));
}

Html heading(int level, const Html& words, const std::string& id) {
  return block_element(fmt::format("h{}", level).c_str(), words, {{"id", id}});
}

Html link(const std::string& id, const Html& words) { return element("a", words, {{"href", "#" + id}}); }

Html paragraph(const Html& words) { return block_element("p", words); }

Html note(const Html& words) { return block_element("p", words, {{"class", "note"}}); }

Html code(const Html& words) { return element("code", words); }

Html list(const std::vector<Html>& items) {
  Html content;
  for (const Html& item : items) content += block_element("li", item);
  return block_element("ul", content);
}

Html facts(const Facts& pairs) {
  Html content;
  for (const auto& [name, value] : pairs) {
    if (!value.empty()) content += element("dt", name) + block_element("dd", value);
  }
  return block_element("dl", content);
}

Html badge(const Html& words, Tone tone) { return element("span", words, {{"class", "badge " + class_of(tone)}}); }

Html alert(const Html& content, Tone tone) {
  return block_element("div", content, {{"class", "alert " + class_of(tone)}});
}

Html details(const Html& summary, const Html& content) {
  return block_element("details", block_element("summary", summary) + content);
}

Html command(std::string_view line) { return block_element("pre", code(line), {{"class", "command"}}); }

Html figure(const std::string& svg, const Html& caption) {
  return block_element("figure", Html::trusted(svg) + (caption.empty() ? caption : element("figcaption", caption)));
}

Html table(const std::vector<Heading>& headings, const std::vector<std::vector<Html>>& rows, const Html& caption) {
  const auto style = [&](size_t column) {
    return Attributes{{"class", headings.at(column).aside ? "beside" : headings[column].numeric ? "n" : ""}};
  };
  Html head;
  for (size_t c = 0; c < headings.size(); ++c) {
    const bool shared = c + 1 < headings.size() && headings[c + 1].aside;
    if (!headings[c].aside) head += element("th", headings[c].words, shared ? Attributes{{"colspan", "2"}} : style(c));
  }
  Html body;
  for (const std::vector<Html>& row : rows) {
    Html cells;
    if (row.size() == 1 && headings.size() > 1) {
      cells = element("th", row[0], {{"colspan", std::to_string(headings.size())}});
    } else {
      for (size_t c = 0; c < row.size(); ++c) cells += element("td", row[c], style(c));
    }
    body += block_element("tr", cells);
  }
  const Html whole = element("table", (caption.empty() ? caption : element("caption", caption)) +
                                          block_element("thead", element("tr", head)) + element("tbody", body));
  return block_element("div", whole, {{"class", "scroll"}});
}

Html table(const Table& table, const Html& caption) {
  std::vector<Heading> headings;
  std::vector<std::vector<Html>> rows(table.size());
  for (const Column& column : table.columns()) {
    headings.push_back({column.help.empty() ? column.name : element("span", column.name, {{"title", column.help}}),
                        column.type == ColumnType::Integer || column.type == ColumnType::Real});
    for (size_t row = 0; row < table.size(); ++row) rows[row].emplace_back(table.shown(row, column.name));
  }
  return html::table(headings, rows, caption);
}

std::string page(std::string_view title, const Html& body, std::string_view extra_css) {
  // The empty icon keeps a browser from asking a server for one.
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>{}</title>
<style>{}{}</style>
</head>
<body>
<main>
{}</main>
</body>
</html>
)",
                     io::escape_xml(title), page_style(), extra_css, body.markup());
}

}  // namespace html
}  // namespace fewread::report
