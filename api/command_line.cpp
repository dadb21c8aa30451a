#include "api/command_line.hpp"

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>
#include <map>

#include "core/shell_line.hpp"

namespace fewread::api {
namespace {

namespace po = boost::program_options;

Options options_of(const Verb& verb) { return verb.options + common_options_of(verb); }

[[noreturn]] void refuse_unknown_flag(const Verb& verb, const std::string& word) {
  const std::string flag = word.substr(0, word.find('='));
  refuse("{} is not a flag of 'fewread {}'. {}", excerpt(flag), verb.name,
         suggest(flag, options_of(verb), [](const Option& option) { return "--" + option.name; }));
}

[[noreturn]] void refuse_missing_value(const Verb& verb, const std::string& flag) {
  for (const Option& option : options_of(verb)) {
    if (flag != "--" + option.name) continue;
    if (option.kind == OptionKind::Flag) refuse("{0}: nothing follows '='. Write {0} or {0}=false.", flag);
    refuse("{0}: the value is missing. Write {0} {1}.", flag, option.value_name.empty() ? "VALUE" : option.value_name);
  }
  refuse_unknown_flag(verb, flag);
}

/// The style has no guessing, since prefixes would become interface, and no short flags, so "-1" is a value.
std::vector<po::option> split_words(const Verb& verb, const Options& options, const std::vector<std::string>& words) {
  namespace style = po::command_line_style;
  po::options_description described;
  for (const Option& option : options) described.add_options()(option.name.c_str(), po::value<std::string>());
  // A bare switch is short for --name=true, so it never takes the next word.
  const auto bare_switch = [&](const std::string& word) -> std::pair<std::string, std::string> {
    for (const Option& option : options) {
      if (option.kind == OptionKind::Flag && word == "--" + option.name) return {option.name, "true"};
    }
    return {};
  };
  try {
    return po::command_line_parser(words)
        .options(described)
        .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
        .extra_parser(bare_switch)
        .allow_unregistered()
        .run()
        .options;
  } catch (const po::error_with_option_name& error) {
    const std::string name = error.get_option_name();
    refuse_missing_value(verb, name.starts_with("--") ? name : "--" + name);
  }
}

}  // namespace

Options common_options_of(const Verb& verb) {
  return options_without(common_options(), each<std::string>(verb.options, &Option::name));
}

bool asks_for_help(const std::vector<std::string>& words) {
  return std::any_of(words.begin(), std::ranges::find(words, "--"),
                     [](const std::string& word) { return word == "--help" || word == "-h"; });
}

Invocation parse_command_line(const Verb& verb, const std::vector<std::string>& words) {
  std::vector<std::string> arguments;
  const auto end_of_flags = std::ranges::find(words, "--");
  std::map<std::string, std::string> flags;
  for (const po::option& parsed : split_words(verb, options_of(verb), {words.begin(), end_of_flags})) {
    const std::string& word = parsed.original_tokens.empty() ? parsed.string_key : parsed.original_tokens.front();
    if (parsed.string_key.empty() || parsed.unregistered) {
      if (word.size() > 1 && word.starts_with('-')) refuse_unknown_flag(verb, word);
      arguments.push_back(word);
    } else if (parsed.original_tokens.size() > 1 && parsed.value.front().starts_with("--")) {
      refuse_missing_value(verb, word);
    } else if (!flags.emplace(parsed.string_key, parsed.value.front()).second) {
      refuse("--{} is given twice. Give it once; a list is written with commas.", parsed.string_key);
    }
  }
  if (end_of_flags != words.end()) arguments.insert(arguments.end(), end_of_flags + 1, words.end());
  Invocation invocation = invocation_of(verb, std::move(arguments), flags);
  invocation.command_line = shell_line(joined({{"fewread", verb.name}, words}));
  return invocation;
}

}  // namespace fewread::api
