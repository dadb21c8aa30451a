#include "cli/manual_page.hpp"

#include "cli/help.hpp"
#include "core/text.hpp"
#include "core/version.hpp"

namespace fewread::cli {
namespace {

/// One line that roff prints as it is: no request, no escape, and no typographer's dash or quote in a command.
std::string roff_line(std::string_view text) {
  std::string line = text.starts_with('.') || text.starts_with(' ') ? "\\&" : "";
  for (const char c : text) {
    switch (c) {
      case '\\':
        line += "\\(rs";
        break;
      case '-':
        line += "\\-";
        break;
      case '\'':
        line += "\\(aq";
        break;
      case '"':
        line += "\\(dq";
        break;
      case '`':
        line += "\\(ga";
        break;
      case '^':
        line += "\\(ha";
        break;
      case '~':
        line += "\\(ti";
        break;
      case ',':
        line += ",\\:";
        break;  // a long list may break here
      case '\n':
        line += ' ';
        break;
      default:
        line += c;
    }
  }
  return line + "\n";
}

std::string roff_paragraphs(const std::string& text) {
  std::string result;
  for (const std::string& paragraph : split(text, '\n')) {
    if (!paragraph.empty()) result += ".PP\n" + roff_line(paragraph);
  }
  return result;
}

std::string roff_options(const Options& options) {
  std::string text;
  for (const Option& option : options)
    text += ".TP\n.B " + roff_line(flag_with_value(option)) + roff_line(meaning_with_default(option));
  return text;
}

std::string roff_verb(const api::Verb& verb) {
  std::string text = ".SS " + roff_line(api::usage_of(verb)) + roff_line(verb.summary + ".") +
                     roff_paragraphs(verb.description) + roff_options(verb.options);
  if (verb.examples.empty()) return text;
  text += ".PP\nExamples:\n.RS\n";
  for (const std::string& example : verb.examples) text += ".HP\n" + roff_line(example);
  return text + ".RE\n";
}

}  // namespace

// groff 1.23 sets the adjustment from the string AD at each paragraph, and earlier versions heed the request.
std::string manual_page(const std::vector<api::Verb>& all) {
  std::string text = fmt::format(R"(.TH FEWREAD 1 "" "fewread {}" "User Commands"
.nh
.ad l
.ds AD l
.SH NAME
fewread \- find stuck cells in analog crossbars with few reads
.SH SYNOPSIS
.B fewread
.I VERB
.RI [ ARGUMENTS ]
.RI [ OPTIONS ]
.br
.B fewread \-\-version
.SH DESCRIPTION
)",
                                 version());
  text += roff_line(kPurpose) + roff_paragraphs(kConventions);
  for (const api::Verb& verb : all) text += ".TP\n.B " + roff_line(verb.name) + roff_line(verb.summary + ".");
  text += ".SH OPTIONS\nEvery verb takes these.\n" + roff_options(api::common_options()) + ".SH VERBS\n";
  for (const api::Verb& verb : all) text += roff_verb(verb);
  return text + ".SH EXIT STATUS\n" + roff_line(kExitCodes) +
         ".SH ENVIRONMENT\n.TP\n.B FEWREAD_DATA\n"
         "The folder of the bundled weights and constants, in place of share/fewread beside the command\\(aqs "
         "folder.\n";
}

}  // namespace fewread::cli
