#include "cli/completion.hpp"

#include <algorithm>

#include "api/command_line.hpp"
#include "cli/help.hpp"
#include "core/text.hpp"

namespace fewread::cli {
namespace {

/// What may be typed as a flag's value, or as a verb's arguments.
struct Offer {
  std::vector<std::string> words;  ///< of arguments: for the first alone
  bool list = false;
  bool files = false;
  bool folders = false;  ///< and no other files
};

/// For a placeholder of the help, such as FILE, OUT.npy or [RUN...].
bool stands_for_path(const std::string& placeholder) {
  const auto extension = [](char a, char b) { return a == '.' && b >= 'a' && b <= 'z'; };
  return std::ranges::adjacent_find(placeholder, extension) != placeholder.end() ||
         std::ranges::any_of(std::array{"FILE", "DIR", "RUN", "COMMAND"},
                             [&](const char* word) { return placeholder.find(word) != std::string::npos; });
}

Offer offer_of(const Option& option) {
  const bool folders = option.value_name == "DIR";
  return {.words = option.choices,
          .list = option.list,
          .files = !folders && (option.kind == OptionKind::Input || stands_for_path(option.value_name)),
          .folders = folders};
}

/// Sub-commands are the lower-case words that start the usage, as in "show|verify [ID]".
Offer offer_of(const api::Verb& verb, const std::vector<api::Verb>& all) {
  Offer offer{.files = stands_for_path(verb.arguments)};
  if (verb.arguments == "[VERB]") {
    for (const api::Verb& other : all) offer.words.push_back(other.name);
  } else if (!verb.arguments.empty() && verb.arguments[0] >= 'a' && verb.arguments[0] <= 'z') {
    offer.words = split(split(verb.arguments, ' ').front(), '|');
  }
  return offer;
}

Options flags_of(const api::Verb& verb) {
  return verb.options + api::common_options_of(verb) + Options{option::flag("help", "Explain this verb.")};
}

/// One word in all three shells. fish alone reads a backslash inside single quotes, so it goes outside them.
std::string literal(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' || c == '\\' ? fmt::format("'\\{}'", c) : std::string(1, c);
  return word + "'";
}

std::string literals(std::vector<std::string> words) {
  for (std::string& word : words) word = literal(word);
  return join(words, " ");
}

std::string first_sentence(const std::string& help) {
  std::string sentence = help.substr(0, std::min(help.find(". "), help.find('\n')));
  if (sentence.ends_with('.')) sentence.pop_back();
  return sentence;
}

// Readline breaks words at '=', so "--flag=value" arrives as three. Paths are left to it, which quotes them.
constexpr const char* kBashDriver = R"sh(
_fewread() {
  local current=$2 flag='' arguments=0 i word stem='' flags=() words=() offer=''
  for ((i = 2; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ $word == = ]]; then
      flag=${COMP_WORDS[i - 1]}
    elif [[ $word == --* ]]; then
      offer=''
      _fewread_offer "${COMP_WORDS[1]} $word"
      flag=${offer:+$word}
    elif [[ $flag ]]; then
      flag=''
    else
      ((++arguments))
    fi
  done
  words=() offer=''
  if ((COMP_CWORD == 1)); then
    _fewread_offer ''
  else
    _fewread_offer "${COMP_WORDS[1]}${flag:+ $flag}"
    if [[ ! $flag ]]; then
      if ((arguments > 0)); then words=(); elif ((${#words[@]})); then offer=''; fi
      if [[ $current == -* || (${#words[@]} == 0 && ! $offer) ]]; then words=("${flags[@]}") offer=''; fi
    fi
  fi
  case $offer in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    list) stem=${current%"${current##*,}"} ;;
  esac
  COMPREPLY=()
  for word in "${words[@]}"; do
    if [[ $stem$word == "$current"* && ,$stem != *,"$word",* ]]; then COMPREPLY+=("$stem$word"); fi
  done
}

complete -F _fewread fewread
)sh";

std::string bash_script(const std::vector<api::Verb>& all) {
  std::vector<std::string> first{"--help", "--version"};
  std::string cases;
  for (const api::Verb& verb : all) {
    first.push_back(verb.name);
    std::vector<std::string> flags;
    for (const Option& option : flags_of(verb)) {
      flags.push_back("--" + option.name);
      if (option.kind == OptionKind::Flag) continue;
      const Offer offer = offer_of(option);
      const char* const path = offer.folders ? "folders" : "files";
      const char* const plain = offer.list ? "list" : "value";
      cases += fmt::format("    {}) offer={} words=({}) ;;\n", literal(verb.name + " " + flags.back()),
                           offer.files || offer.folders ? path : plain, literals(offer.words));
    }
    const Offer offer = offer_of(verb, all);
    cases += fmt::format("    {}) offer={} words=({}) flags=({}) ;;\n", literal(verb.name), offer.files ? "files" : "",
                         literals(offer.words), literals(flags));
  }
  return fmt::format(
      "# bash completion, from: fewread help --completion bash\n_fewread_offer() {{\n  case $1 in\n"
      "    '') words=({}) ;;\n{}  esac\n}}\n{}",
      literals(first), cases, kBashDriver);
}

std::string zsh_action(const Offer& offer) {
  if (!offer.words.empty())
    return escaped((offer.list ? "_sequence compadd - " : "compadd - ") + literals(offer.words), ":");
  if (offer.folders) return "_files -/";
  return offer.files ? "_files" : " ";
}

std::string zsh_script(const std::vector<api::Verb>& all) {
  std::string described;
  std::string cases;
  for (const api::Verb& verb : all) {
    described += fmt::format("    {}\n", literal(verb.name + ":" + escaped(verb.summary, "\\")));
    std::vector<std::string> specs;
    for (const Option& option : flags_of(verb)) {
      const std::string help = escaped(first_sentence(option.help), "\\[]");
      specs.push_back(option.kind == OptionKind::Flag
                          ? fmt::format("--{}[{}]", option.name, help)
                          : fmt::format("--{}=[{}]:{}:{}", option.name, help,
                                        escaped(split(flag_with_value(option), ' ').back(), "\\:"),
                                        zsh_action(offer_of(option))));
    }
    const Offer offer = offer_of(verb, all);
    if (!offer.words.empty()) specs.push_back("1:argument:" + zsh_action(offer));
    if (offer.files) specs.emplace_back("*:file:_files");
    cases += fmt::format("    {}) _arguments -S :", literal(verb.name));
    for (const std::string& spec : specs) cases += " \\\n      " + literal(spec);
    cases += " ;;\n";
  }
  return fmt::format(R"sh(#compdef fewread
# zsh completion, from: fewread help --completion zsh
_fewread() {{
  local -a verbs=(
{}    '--help:List the verbs' '--version:Print the release number'
  )
  if ((CURRENT == 2)); then
    _describe verb verbs
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}

# Loaded from $fpath, this file is the function's first call. Otherwise it was sourced.
if [[ $funcstack[1] == _fewread && $zsh_eval_context[-1] == loadautofunc ]]; then
  _fewread "$@"
else
  compdef _fewread fewread
fi
)sh",
                     described, cases);
}

constexpr const char* kFishHelpers = R"sh(# fish completion, from: fewread help --completion fish
function __fewread_verb_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv[1]"
end

function __fewread_list
    set -l stem (commandline -ct | string replace -r '^--[^=]*=' '' | string replace -r '[^,]*$' '')
    for word in $argv
        contains -- $word (string split , -- "$stem"); or printf '%s\n' "$stem$word"
    end
end

complete -c fewread -f
complete -c fewread -n '__fewread_verb_is ""' -l help -d 'List the verbs'
complete -c fewread -n '__fewread_verb_is ""' -l version -d 'Print the release number'
)sh";

std::string fish_value(const Offer& offer) {
  if (offer.files) return " -r -F";
  if (offer.folders) return " -x -a '(__fish_complete_directories)'";
  if (offer.words.empty()) return " -x";
  return " -x -a " + literal(offer.list ? "(__fewread_list " + literals(offer.words) + ")" : literals(offer.words));
}

std::string fish_script(const std::vector<api::Verb>& all) {
  std::string text = kFishHelpers;
  for (const api::Verb& verb : all) {
    text += fmt::format("\ncomplete -c fewread -n '__fewread_verb_is \"\"' -a {} -d {}\n", literal(verb.name),
                        literal(verb.summary));
    const auto when = [&](const std::string& condition) {
      return "complete -c fewread -n " + literal("__fewread_verb_is " + verb.name + condition);
    };
    const Offer offer = offer_of(verb, all);
    const std::string words = literals(offer.words);
    if (!words.empty()) {
      // The verb is no argument of its own, though `help` offers its name.
      const std::string given =
          fmt::format("string match -qr -- '^({})$' (commandline -opc)[3..]", join(offer.words, "|"));
      text += fmt::format("{} -a {}\n", when("; and not " + given), literal(words));
      if (offer.files) text += when("; and " + given) + " -F\n";
    } else if (offer.files) {
      text += when("") + " -F\n";
    }
    for (const Option& option : flags_of(verb)) {
      text += fmt::format("{} -l {}{} -d {}\n", when(""), option.name,
                          option.kind == OptionKind::Flag ? "" : fish_value(offer_of(option)),
                          literal(first_sentence(option.help)));
    }
  }
  return text;
}

}  // namespace

std::string completion_script(std::string_view shell, const std::vector<api::Verb>& all) {
  if (shell == "bash") return bash_script(all);
  return shell == "zsh" ? zsh_script(all) : fish_script(all);
}

}  // namespace fewread::cli
