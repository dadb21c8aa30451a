#include "report/layout.hpp"

#include "core/text.hpp"
#include "io/latex.hpp"
#include "io/table_text.hpp"

namespace fewread::report {
namespace {

std::string latex_passage(const Passage& passage) {
  std::string text;
  if (!passage.caption.empty())
    text = "\\medskip\n" + io::latex_text(passage.caption) + ":\\par\\nopagebreak\\smallskip\n";
  if (!passage.parts.empty()) text += io::latex_table(io::typeset(passage.parts));
  for (const std::string& sentence : passage.sentences) text += io::latex_comment(sentence);
  return text;
}

std::string plain_passage(const Passage& passage, std::string_view format) {
  const bool markdown = format == "markdown";
  const auto words = markdown ? markdown_text : one_line;
  std::vector<std::string> pieces;
  if (!passage.caption.empty()) pieces.push_back(words(passage.caption) + ":\n");
  for (const Table& part : passage.parts) pieces.push_back(format_table(part, format));
  std::string text = join(pieces, "\n");
  if (markdown && !passage.parts.empty() && !passage.sentences.empty()) text += "\n";  // or they would be rows
  for (const std::string& sentence : passage.sentences)
    text += (markdown && passage.listed ? "- " : "") + words(sentence) + "\n";
  return text;
}

}  // namespace

std::string format_layout(const Layout& layout, std::string_view format) {
  std::vector<std::string> passages;
  for (const Passage& passage : layout)
    passages.push_back(format == "latex" ? latex_passage(passage) : plain_passage(passage, format));
  std::erase(passages, "");
  return join(passages, "\n");
}

}  // namespace fewread::report
