#include "cli/help.hpp"

#include <cmath>

#include "api/catalogue.hpp"
#include "api/command_line.hpp"
#include "cli/completion.hpp"
#include "cli/manual_page.hpp"
#include "core/text.hpp"

namespace fewread::cli {
namespace {

constexpr size_t kWidth = 100;
constexpr size_t kOptionColumn = 28;
constexpr size_t kVerbColumn = 12;

/// `lead`, then the text from `column` on, broken between words. The text's own line breaks are kept.
std::string hanging(const std::string& lead, size_t column, const std::string& text) {
  std::string result;
  std::string line = lead;
  const auto end_line = [&] {
    result += line + "\n";
    line.clear();
  };
  if (!lead.empty() && lead.size() + 2 > column) end_line();
  for (const std::string& paragraph : split(text, '\n')) {
    for (const std::string& word : split(paragraph, ' ')) {
      if (line.size() > column && line.size() + 1 + word.size() > kWidth) end_line();
      line.resize(line.size() > column ? line.size() + 1 : column, ' ');
      line += word;
    }
    end_line();
  }
  return line.empty() ? result : result + line + "\n";
}

std::string paragraph_of(const std::string& text) { return hanging("", 0, text); }

std::string meaning(const Option& option) {
  std::string text = option.help;
  if (!text.ends_with('.')) text += '.';
  if (!option.choices.empty())
    text += fmt::format(" {} of: {}.", option.list && !option.sweeps ? "Any" : "One", join(option.choices, ", "));
  if (std::isfinite(option.min) && std::isfinite(option.max))
    text += fmt::format(" From {} to {}.", option.min, option.max);
  return text;
}

std::string option_lines(const std::string& heading, const Options& options) {
  if (options.empty()) return "";
  std::string text = fmt::format("\n{}:\n", heading);
  for (const Option& option : options) {
    text += hanging("  " + flag_with_value(option), kOptionColumn, meaning_with_default(option));
  }
  return text;
}

std::string option_table(const Options& options) {
  if (options.empty()) return "";
  std::string text = "\n| Flag | Default | Meaning |\n|---|---|---|\n";
  for (const Option& option : options) {
    text += fmt::format("| `{}` | {} | {} |\n", escaped(flag_with_value(option), "|"),
                        option.fallback.empty() ? "" : fmt::format("`{}`", option.fallback),
                        escaped(join(split(meaning(option), '\n'), " "), "|<*"));
  }
  return text;
}

std::string markdown_section(const api::Verb& verb) {
  std::string text =
      fmt::format("## {}\n\n{}\n\n```text\n{}\n```\n", verb.name, escaped(verb.summary, "<*"), api::usage_of(verb));
  if (!verb.description.empty()) text += fmt::format("\n{}\n", escaped(verb.description, "<*"));
  text += option_table(verb.options);
  if (!verb.examples.empty()) text += fmt::format("\n```sh\n{}\n```\n", join(verb.examples, "\n"));
  return text;
}

std::string markdown_reference() {
  std::string text = fmt::format(
      "# Command reference\n\nThis page is the output of `fewread help --markdown`.\n\n| Verb | Purpose "
      "|\n|---|---|\n");
  const std::vector<api::Verb> all = command_verbs();
  for (const api::Verb& verb : all)
    text += fmt::format("| [`{0}`](#{0}) | {1} |\n", verb.name, escaped(verb.summary, "|<*"));
  text += fmt::format("\n{}\n\n{}\n\n## Options of every verb\n{}", kConventions, kExitCodes,
                      option_table(api::common_options()));
  for (const api::Verb& verb : all) text += "\n" + markdown_section(verb);
  return text;
}

std::string help_text(const api::Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const bool markdown = settings.flag("markdown") || settings.text("format") == "markdown";
  const bool man = settings.flag("man");
  if (man || settings.has("completion")) {
    const char* const asked = man ? "man" : "completion";
    if (markdown || (man && settings.has("completion")))
      settings.reject(asked, "give only one of --markdown, --man and --completion.");
    if (!invocation.arguments.empty())
      settings.reject(asked, "covers every verb. Leave out {}.", excerpt(invocation.arguments.front()));
    return man ? manual_page(command_verbs()) : completion_script(settings.text("completion"), command_verbs());
  }
  if (invocation.arguments.empty()) return markdown ? markdown_reference() : overview_help();
  const api::Verb verb = api::find_verb(invocation.arguments.front(), command_verbs());
  return markdown ? markdown_section(verb) : verb_help(verb);
}

}  // namespace

std::string flag_with_value(const Option& option) {
  if (option.kind == OptionKind::Flag) return "--" + option.name;
  return fmt::format("--{} {}", option.name, option.value_name.empty() ? "VALUE" : option.value_name);
}

std::string meaning_with_default(const Option& option) {
  return meaning(option) + (option.fallback.empty() ? "" : fmt::format(" Default: {}.", option.fallback));
}

std::string escaped(const std::string& text, std::string_view special) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += '\\';
    result += c;
  }
  return result;
}

std::string overview_help() {
  std::string text =
      fmt::format("{}\n\nUsage: fewread VERB [ARGUMENTS] [OPTIONS]\n       fewread --version\n\nVerbs:\n", kPurpose);
  for (const api::Verb& verb : command_verbs()) text += hanging("  " + verb.name, kVerbColumn, verb.summary);
  return fmt::format("{}{}\n{}\n{}\n'fewread help VERB' gives a verb's options and examples.\n", text,
                     option_lines("Options of every verb", api::common_options()), paragraph_of(kConventions),
                     paragraph_of(kExitCodes));
}

std::string verb_help(const api::Verb& verb) {
  std::string text = fmt::format("{}\nUsage: {}\n", paragraph_of(verb.summary), api::usage_of(verb));
  if (!verb.description.empty()) text += "\n" + paragraph_of(verb.description);
  text += option_lines("Options", verb.options) + option_lines("Options of every verb", api::common_options_of(verb));
  if (!verb.examples.empty()) text += fmt::format("\nExamples:\n  {}\n", join(verb.examples, "\n  "));
  return text;
}

api::Verb help_verb() {
  return {
      .name = "help",
      .arguments = "[VERB]",
      .max_arguments = 1,
      .summary = "List the verbs, or explain one of them",
      .examples = {"fewread help", "fewread help --markdown > docs/cli.md", "fewread help --man | man -l -",
                   "source <(fewread help --completion bash)"},
      .options = {option::flag("markdown", "Print the whole reference as Markdown."),
                  option::flag("man", "Print the whole reference as a manual page."),
                  option::choice("completion", "Print a script that completes verbs, flags and values in this shell.",
                                 {"bash", "zsh", "fish"})
                      .shown_as("SHELL")},
      .run = [](const api::Invocation& invocation) -> api::Reply {
        return {[text = help_text(invocation)](const std::string& /*format*/) { return text; }};
      }};
}

std::vector<api::Verb> command_verbs() { return joined({api::verbs(), {help_verb()}}); }

}  // namespace fewread::cli
