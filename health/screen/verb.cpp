#include "health/screen/screen.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "health/screen/compute_probe.hpp"
#include "health/screen/memory_probe.hpp"
#include "health/screen/tile/tile_probe.hpp"
#include "health/verbs.hpp"
#include "io/table_text.hpp"

namespace fewread::health {
namespace {

constexpr int kMaxStreams = 100000;

std::vector<ScreenProbe> screen_probes() { return {compute_probe(), memory_probe(), tile_probe()}; }

bool takes_prose(const std::string& format) { return format == "text" || format == "markdown"; }

Options options_of(const ScreenProbe& probe) {
  return Options{{.name = "out", .value_name = "FILE.jsonl", .help = "Write the OCP stream here, line by line."},
                 api::overwrite_option()} +
         screen_options() + probe.options;
}

Options options_of_all_probes() {
  Options all;
  for (const ScreenProbe& probe : screen_probes()) all = std::move(all) + options_of(probe);
  return all;
}

void refuse_all_but(const Options& allowed, const api::Invocation& invocation) {
  invocation.settings.refuse_unusable(options_of_all_probes(), allowed,
                                      fmt::format("on 'screen {}'", invocation.arguments[0]));
}

api::Reply summarise(const api::Invocation& invocation) {
  refuse_all_but({}, invocation);
  if (invocation.arguments.size() == 1) refuse("no stream is named. Usage: fewread screen summary FILE.jsonl...");
  std::vector<ScreenRecord> records;
  for (size_t i = 1; i < invocation.arguments.size(); ++i) records.push_back(read_screen(invocation.arguments[i]));
  return {[table = summary_table(records)](const std::string& format) {
    std::string text = format_table(table, format);
    if (!takes_prose(format)) return text;
    if (const auto marked = std::ranges::count(table.numbers("publishable"), 0); marked > 0) {
      text += fmt::format(
          "\nNot publishable: {} of {}. A result needs a complete run, and a passed self-test (--inject 5) of the "
          "same probe, part and release among the files.",
          marked, table.size());
    }
    return text + fmt::format("\n{}\n", kScreenScope);
  }};
}

std::string screen_json(const ScreenRecord& record) {
  using Json = nlohmann::ordered_json;
  const Json json{{"probe", record.probe},
                  {"product", record.part_name},
                  {"part", record.part_id},
                  {"verdict", record.outcome()},
                  {"steps", Json::parse(format_table(step_table(record), "json"))}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void refuse_other_file(const Settings& settings) {
  const std::filesystem::path out = settings.text("out");
  std::error_code absent;
  if (settings.flag("overwrite") || !is_regular_file(out, absent) || file_size(out) == 0) return;
  std::string start(256, ' ');
  std::ifstream(out).read(start.data(), std::ssize(start));
  if (start.find("\"schemaVersion\"") != std::string::npos) return;
  settings.reject("out", "{} is not a screen's stream. Give another file, or add --overwrite to replace it.",
                  excerpt(out.string()));
}

api::Reply run_probe(const ScreenProbe& probe, const api::Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const Options options = options_of(probe);
  refuse_all_but(options, invocation);
  if (invocation.arguments.size() > 1) {
    refuse("{} is one argument too many. Name the stream's file with --out.", excerpt(invocation.arguments[1]));
  }
  refuse_other_file(settings);
  ScreenStart start{probe.name, invocation.command_line, settings.resolved()};
  std::erase_if(start.parameters, [&](const auto& entry) {
    return entry.first != "seed" && entry.first != "threads" && !lists_option(options, entry.first);
  });
  const ScreenRecord record =
      run_screen(probe.prepare(settings, invocation.caller.instrument), start, settings.text("out"));
  const std::optional<ScreenVerdict> verdict = record.verdict();
  const auto show = [record, verdict](const std::string& format) {
    std::string text = format == "json" ? screen_json(record) : format_table(step_table(record), format);
    if (!verdict || !takes_prose(format)) return text;
    text += fmt::format("\nVerdict on the {}: {}\n", record.part_name, record.outcome());
    return is_failure(*verdict) || record.is_self_test() ? text : text + fmt::format("{}\n", kScreenScope);
  };
  if (verdict) return {show, api::exit_of(!is_failure(*verdict))};
  return {.show = show,
          .failure = std::make_exception_ptr(
              std::runtime_error("the device can run none of the steps. Choose other types or shapes."))};
}

api::Reply screen(const api::Invocation& invocation) {
  const std::string& name = invocation.arguments.front();
  if (name == "summary") return summarise(invocation);
  std::vector<std::string> names;
  for (const ScreenProbe& probe : screen_probes()) {
    if (probe.name == name) return run_probe(probe, invocation);
    names.push_back(probe.name);
  }
  names.emplace_back("summary");
  refuse("{} is not a probe. {}", excerpt(name), suggest(name, names));
}

}  // namespace

api::Verb screen_verb() {
  std::string usage;
  for (const ScreenProbe& probe : screen_probes()) usage += probe.name + "|";
  return {.name = "screen",
          .arguments = usage + "summary [FILES]",
          .min_arguments = 1,
          .max_arguments = 1 + kMaxStreams,
          .summary = "Screen a CPU, a GPU or an analog tile for silent errors",
          .description =
              "compute repeats matrix products, and holds every element against an error bound and against the first "
              "run. memory writes six patterns and reads them back. tile holds a few reads of a tile, simulated or "
              "behind --hardware, against a noise bound, and locates the stuck cells where they pass it. All write OCP "
              "Test and Validation v2.0 streams, "
              "and exit with 1 on a failing verdict. summary makes the table of results from such streams, and marks "
              "those that lack a passed self-test.",
          .examples = {"fewread screen compute --out compute.jsonl",
                       "fewread screen compute --inject 5 --out self-test.jsonl",
                       "fewread screen memory --backend cuda --duration 10min --out memory.jsonl",
                       "fewread screen tile --cell pcm --age 1y --baseline drift-model --faults 3",
                       "fewread screen tile --reference w.csv --hardware 'python3 instrument.py' --out tile.jsonl",
                       "fewread screen summary *.jsonl"},
          .options = options_of_all_probes(),
          .run = screen};
}

}  // namespace fewread::health
