// Command lines, configuration files and the values in them. A study is planned, and nothing is run.
#include <algorithm>

#include "api/catalogue.hpp"
#include "api/command_line.hpp"
#include "chip/scenario.hpp"
#include "core/quantities.hpp"
#include "studies/harness/study.hpp"
#include "tests/fuzz/harness.hpp"

namespace fewread::fuzz {
namespace {

void plan(std::string_view name, const std::vector<std::string>& words) {
  static const std::vector<api::Verb> all_verbs = api::verbs();
  const auto verb = std::ranges::find(all_verbs, name, &api::Verb::name);
  if (verb == all_verbs.end()) return;
  const Settings settings = api::parse_command_line(*verb, words).settings;
  if (verb->study.plan) verb->study.plan(settings);
}

/// One word a line.
void command_line(std::string_view bytes) {
  const std::string text = confined(bytes.substr(0, bytes.find('\0')));
  std::string_view rest = text;
  const std::string_view verb = take_part(rest, '\n');
  std::vector<std::string> words;
  while (!rest.empty()) words.emplace_back(take_part(rest, '\n'));
  plan(verb, words);
}

/// The first line is the verb.
void config(std::string_view bytes) {
  const std::string_view verb = take_part(bytes, '\n');
  plan(verb, {"--config", saved("config.yaml", confined(bytes))});
}

/// The first line is the verb, and then come a chip file and the belief.
void chip_file(std::string_view bytes) {
  const std::string_view verb = take_part(bytes, '\n');
  const std::string built = saved("chip.yaml", confined(take_part(bytes)));
  plan(verb, {"--chip", built, "--believed", saved("believed.yaml", confined(bytes))});
}

/// The first line is the method.
void design(std::string_view bytes) {
  const auto method = std::ranges::find(builtin_methods(), take_part(bytes, '\n'), &Method::name);
  if (method == builtin_methods().end()) return;
  method->make(method->parse_design(std::string(bytes)), {.shape = {24, 16}, .max_faults = 3});
}

void quantity(std::string_view bytes) {
  parse_integer(bytes);
  parse_shape(bytes);
  parse_energy(bytes);
  parse_boolean(bytes);
  if (const auto fraction = parse_fraction(bytes)) format_percent(*fraction);
  if (const auto seconds = parse_duration(bytes)) format_duration(*seconds);
  if (const auto scenario = chip::Scenario::parse(bytes))
    require(chip::Scenario::parse(scenario->name()).has_value(), "a scenario's name reads back");
}

}  // namespace

Target option_target() {
  return {{'a', command_line}, {'c', config}, {'d', design}, {'h', chip_file}, {'q', quantity}};
}

}  // namespace fewread::fuzz
