#include <algorithm>

#include "api/read_chip.hpp"
#include "api/verbs.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "decoders/probes.hpp"
#include "io/table_text.hpp"
#include "io/yaml_document.hpp"
#include "report/layout.hpp"

namespace fewread::api {
namespace {

/// A value in the units that a user would write it in.
std::string written(const Settings& settings, const Option& option) {
  std::vector<std::string> values = settings.texts(option.name);
  for (std::string& text : values) {
    const double number = parse_number(text).value_or(NAN);
    if (option.kind == OptionKind::Duration) text = format_duration(number);
    if (option.kind == OptionKind::Energy) text = fmt::format("{:g}nJ", number * 1e9);
    if (option.kind == OptionKind::Conductance) text += "uS";
  }
  return join(values, ",");
}

/// An entry of `sources` is a text, or the `value` that it was written for and where that is `from`.
std::string source_of(const Settings& settings, const Option& option, const io::YamlNode& file) {
  if (settings.given(option.name)) return "given as a flag";
  if (!settings.stated(option.name)) return "assumed: the default";
  const io::YamlNode* sources = file.find("sources");
  const io::YamlNode* source = sources != nullptr ? sources->find(option.name) : nullptr;
  if (source == nullptr) return "assumed";
  if (source->is_scalar()) return source->text;
  io::refuse_unknown_keys(*source, {"value", "from"});
  Settings sourced({option.with(&Option::on_set, {})});
  sourced.set(option.name, io::option_text(source->at("value")), source->where);
  if (sourced.text(option.name) == settings.text(option.name)) return source->at("from").scalar();
  return fmt::format("assumed: changed from {}", written(sourced, option));
}

std::string what_follows(const Settings& settings) {
  for (const Option& option : settings.options()) {
    if (settings.texts(option.name).size() > 1) return "";
  }
  const chip::Chip chip = read_setup(settings, {.ages_further = true, .prices_checks = true}).built;
  const Shape shape = chip.shape.value_or(Shape{256, 256});
  const auto phases = [&](const Matrix& probes) { return chip.count_phases(Direction::Forward, probes, shape); };
  const auto counted = [](std::int64_t count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  return fmt::format("A weight has {}. A probe of random signs takes {}, and reading each input alone takes {}.",
                     counted(chip.layout.devices_in_cell(), "device"),
                     counted(phases(random_signs(1, shape.cols, Stream(0))), "phase"),
                     phases(one_hot(shape.cols, shape.cols)));
}

std::string about(const io::YamlNode& file) {
  return file.find("about") != nullptr ? std::string(trim(file.at("about").scalar())) : "";
}

Options described_options() {
  return swept(options_without(chip_options(), {"believed"})) + Options{weights_option(), faults_option().listed()};
}

Reply copy_preset(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const std::string& name = invocation.arguments[0];
  const std::string out = settings.text("out");
  if (std::ranges::count(chip_presets(), name) == 0)
    settings.reject("out", "only a preset is copied, and {} is a file already.", excerpt(name));
  for (const Option& option : options_without(described_options(), {"chip"})) {
    if (settings.given(option.name)) settings.reject(option.name, "a preset is copied as it is. Edit the copy.");
  }
  if (std::filesystem::exists(out) && !settings.flag("overwrite"))
    settings.reject("out", "{} exists. Give another name, or add --overwrite.", out);
  io::write_file(out, io::read_text_file(chip_path(name), io::kMebibyte));
  Table files = Table::of_text({"file"});
  files.add_row({out});
  return reply_of(files, fmt::format("Wrote {0}. Edit it, and give it to any verb as --chip {0}.", out));
}

Reply show_chip(const Invocation& invocation) {
  if (invocation.arguments.empty()) {
    invocation.settings.refuse_unusable(invocation.settings.options(), common_options(),
                                        "without a chip's name or file");
    Table presets = Table::of_text({"preset", "about"});
    for (const std::string& name : chip_presets()) presets.add_row({name, about(io::read_yaml(chip_path(name)))});
    return reply_of(presets);
  }
  if (invocation.settings.has("out")) return copy_preset(invocation);
  Settings settings = invocation.settings.with(described_options());
  settings.set("chip", invocation.arguments[0]);
  const io::YamlNode file = io::read_yaml(chip_path(invocation.arguments[0]));
  if (const io::YamlNode* sources = file.find("sources"))
    io::refuse_unknown_keys(*sources, each<std::string>(described_options(), &Option::name));
  Table all = Table::of_text({"key", "value", "source"});
  Table stated = all;
  std::vector<std::string> defaults;
  for (const Option& option : options_without(described_options(), {"chip"})) {
    if (!settings.has(option.name)) continue;
    all.add_row({option.name, written(settings, option), source_of(settings, option, file)});
    if (settings.stated(option.name)) {
      stated.add_row(all.row(all.size() - 1));
    } else {
      defaults.push_back(option.name + " " + written(settings, option));
    }
  }
  report::Layout layout{{.parts = {stated}},
                        {.sentences = {fmt::format("Assumed by default: {}.", join(defaults, ", "))}}};
  if (!about(file).empty()) layout.insert(layout.begin(), {.sentences = {about(file)}});
  if (const std::string more = what_follows(settings); !more.empty()) layout.push_back({.sentences = {more}});
  return {[all, layout](const std::string& format) {
    return format == "csv" || format == "json" ? format_table(all, format) : report::format_layout(layout, format);
  }};
}

}  // namespace

Verb chip_verb() {
  return {
      .name = "chip",
      .arguments = "[NAME|FILE]",
      .max_arguments = 1,
      .summary = "Show a chip's description, with the source of each figure",
      .description =
          "Resolves a preset or your chip file with any flags, checks it, and prints each figure with its source or as "
          "assumed. Without an argument, it lists the presets. A preset is like its chip, and no model of it.",
      .examples = {"fewread chip", "fewread chip hermes", "fewread chip neurram --out my-chip.yaml"},
      .options = Options{option::text("out", "FILE.yaml", "copy the preset to this file, to make it your own"),
                         option::flag("overwrite", "let --out replace a file")} +
                 options_without(described_options(), {"chip"}),
      .run = show_chip};
}

}  // namespace fewread::api
