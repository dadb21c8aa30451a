#include "api/verb.hpp"

#include <algorithm>
#include <cctype>

#include "core/shell_line.hpp"
#include "io/files.hpp"
#include "io/source.hpp"
#include "io/table_text.hpp"
#include "io/yaml_document.hpp"
#include "studies/loop/plan.hpp"

namespace fewread::api {

void Caller::offer(Method own) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (own.name.empty() || !std::ranges::all_of(own.name, plain))
    refuse("{} cannot name a method. Use letters, digits, '-' and '_'.", excerpt(own.name));
  if (!own.ladders || !own.make) refuse("the method {} needs both `ladders` and `make`.", excerpt(own.name));
  if (std::ranges::count(methods, own.name, &Method::name) > 0 || own.name == studies::kNoMethod ||
      own.name == studies::kOracleMethod || own.name == studies::kWatchMethod)
    refuse("there is already a method called {}. Give yours another name.", excerpt(own.name));
  methods.emplace_back(std::move(own)).callers_own = true;
}

std::optional<std::filesystem::path> Invocation::output_folder() const {
  if (!settings.has("out")) return std::nullopt;
  io::check_output_folder(settings.text("out"));
  return settings.text("out");
}

Reply reply_of(Table table, bool passed) {
  return {[table = std::move(table)](const std::string& format) { return format_table(table, format); },
          exit_of(passed)};
}

Reply reply_of(Table table, std::string sentence) {
  return {[table = std::move(table), sentence = std::move(sentence)](const std::string& format) {
    return format == "text" ? sentence + "\n" : format_table(table, format);
  }};
}

Options common_options() {
  using namespace option;
  return {
      choice("format", "How the result is printed.", {"text", "csv", "json", "markdown", "latex"})
          .shown_as("FORMAT")
          .by_default("text"),
      integer("seed", "Fixes every random draw.").by_default("1"),
      integer("threads", "Threads to use; 0 is one for each core. No result depends on it.", 0, 1024).by_default("0"),
      input("config", "FILE", "A YAML file whose keys are the flags' names. Flags win over it."),
      text("ledger", "FILE", "The ledger of registered claims.").by_default("ledger/ledger.jsonl"),
      text("runs", "DIR", "The folder of counted runs.").by_default("runs")};
}

std::string usage_of(const Verb& verb) {
  return fmt::format("fewread {}{}{} [OPTIONS]", verb.name, verb.arguments.empty() ? "" : " ", verb.arguments);
}

Option out_option(std::string help) { return option::text("out", "DIR", std::move(help)); }

Option overwrite_option() {
  return option::flag("overwrite",
                      "let --out replace measured reads or another kind of result; it never replaces an input");
}

Invocation invocation_of(const Verb& verb, std::vector<std::string> arguments, const TextMap& flags, Caller caller) {
  if (std::ssize(arguments) < verb.min_arguments) refuse("an argument is missing. Usage: {}", usage_of(verb));
  if (std::ssize(arguments) > verb.max_arguments) {
    refuse("{} is one argument too many. Write a list with commas and no spaces. Usage: {}",
           excerpt(arguments[verb.max_arguments]), usage_of(verb));
  }
  Settings settings(verb.options + common_options());
  if (const auto config = flags.find("config"); config != flags.end()) {
    settings.set("config", config->second);
    io::apply_mapping(io::read_yaml(settings.text("config")), settings);
    if (!settings.origin("config").empty()) settings.reject("config", "one file cannot name another. Merge them.");
  }
  std::vector<std::string> words = joined({{"fewread", verb.name}, arguments});
  for (const auto& [name, value] : flags) {
    settings.set(name, value);
    words.push_back(fmt::format("--{}={}", name, value));
  }
  return {std::move(arguments), std::move(settings), shell_line(words), std::move(caller)};
}

Reply call(const Verb& verb, const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  std::vector<std::filesystem::path> inputs(invocation.arguments.begin(), invocation.arguments.end());
  for (const Option& option : settings.options()) {
    if (option.kind == OptionKind::Input)
      std::ranges::transform(settings.texts(option.name), std::back_inserter(inputs), io::file_of);
  }
  const io::InputGuard guard(inputs);
  if (settings.declares("out")) io::refuse_to_replace_input(settings.text("out"));
  return settings.placing_errors([&] { return verb.run(invocation); });
}

}  // namespace fewread::api
