// Self-contained HTML pages: no script and no outside reference, for a screen of any width and for print.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/table.hpp"

namespace fewread::report {

/// A piece of a page. Any string converts to one as text, escaped; pieces are joined with +.
class Html {
 public:
  Html() = default;
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  /// Taken as it is, so never for anything that a user wrote.
  static Html trusted(std::string markup);

  const std::string& markup() const { return markup_; }
  bool empty() const { return markup_.empty(); }
  Html& operator+=(const Html& more);
  friend Html operator+(Html first, const Html& second) { return first += second; }

 private:
  std::string markup_;
};

namespace html {

/// Each has its own colour and its own sign, so that neither is needed alone.
enum class Tone : std::uint8_t { Good, Bad, Unsure, Plain };

using Attributes = std::vector<std::pair<const char*, std::string>>;
using Facts = std::vector<std::pair<Html, Html>>;

/// The values of the attributes are escaped.
Html element(const char* tag, const Html& content, const Attributes& attributes = {});

/// `id` is what link() points to.
Html heading(int level, const Html& words, const std::string& id = "");
Html link(const std::string& id, const Html& words);
Html paragraph(const Html& words);
/// A paragraph in small, quiet type.
Html note(const Html& words);
Html code(const Html& words);
Html list(const std::vector<Html>& items);
/// Names beside their values. Pairs with an empty value are left out.
Html facts(const Facts& pairs);
Html badge(const Html& words, Tone tone);
/// A box that cannot be overlooked.
Html alert(const Html& content, Tone tone = Tone::Bad);
/// Folded away on a screen until it is asked for.
Html details(const Html& summary, const Html& content);
/// A shell line, such as shell_line gives, which one click selects.
Html command(std::string_view line);
/// `svg` is a document of io/svg, such as draw_chart gives. It shrinks to fit and follows a dark theme.
Html figure(const std::string& svg, const Html& caption = {});

struct Heading {
  Html words;
  bool numeric = false;  ///< the column is set to the right and never wrapped
  bool aside = false;    ///< the column holds remarks on the numbers before it, and shares their heading
};

/// A table too wide for the screen scrolls by itself. A row of one entry is a title across all columns.
Html table(const std::vector<Heading>& headings, const std::vector<std::vector<Html>>& rows, const Html& caption = {});
Html table(const Table& table, const Html& caption = {});

/// The whole document. `title` names it in the browser, and `body` begins with its own heading. `extra_css` is trusted,
/// and may use the colours --ink, --quiet, --paper, --panel, --rule, --good, --bad and --unsure.
std::string page(std::string_view title, const Html& body, std::string_view extra_css = "");

}  // namespace html
}  // namespace fewread::report
