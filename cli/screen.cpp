#include "health/screen.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/verb.hpp"
#include "health/compute_probe.hpp"
#include "health/memory_probe.hpp"
#include "io/table_text.hpp"
#include "studies/output_folder.hpp"
#include "studies/screen/tile_probe.hpp"
#include "studies/setup/option_lists.hpp"

namespace fewread {
namespace {

constexpr int kMaxStreams = 100000;

std::vector<ScreenProbe> screen_probes() { return {compute_probe(), memory_probe(), tile_probe()}; }

bool takes_prose(const std::string& format) { return format == "text" || format == "markdown"; }

Options options_of(const ScreenProbe& probe) {
  return Options{{.name = "out", .value_name = "FILE.jsonl", .help = "Write the OCP stream here, line by line."},
                 overwrite_option()} +
         screen_options() + probe.options;
}

Options options_of_all_probes() {
  Options all;
  for (const ScreenProbe& probe : screen_probes()) {
    for (const Option& option : options_of(probe)) {
      if (!lists_option(all, option.name)) all.push_back(option);
    }
  }
  return all;
}

void refuse_all_but(const Options& allowed, const Invocation& invocation) {
  for (const Option& option : options_of_all_probes()) {
    if (lists_option(allowed, option.name) || !invocation.settings.changed(option.name)) continue;
    invocation.settings.reject(option.name, "it has no effect on 'screen {}'. Leave it out.", invocation.arguments[0]);
  }
}

Exit summarise(const Invocation& invocation) {
  refuse_all_but({}, invocation);
  if (invocation.arguments.size() == 1) refuse("no stream is named. Usage: fewread screen summary FILE.jsonl...");
  std::vector<ScreenRecord> records;
  for (size_t i = 1; i < invocation.arguments.size(); ++i) records.push_back(read_screen(invocation.arguments[i]));
  const std::string format = invocation.settings.text("format");
  const Table table = summary_table(records);
  fmt::print("{}", format_table(table, format));
  if (!takes_prose(format)) return Exit::Done;
  if (const auto marked = std::ranges::count(table.numbers("publishable"), 0); marked > 0) {
    fmt::print(
        "\nNot publishable: {} of {}. A result needs a complete run, and a passed self-test (--inject 5) of the "
        "same probe, part and release among the files.",
        marked, records.size());
  }
  fmt::print("\n{}\n", kScreenScope);
  return Exit::Done;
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

Exit run_probe(const ScreenProbe& probe, const Invocation& invocation) {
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
  const ScreenRecord record = run_screen(probe.prepare(settings), start, settings.text("out"));

  const std::string format = settings.text("format");
  const std::optional<ScreenVerdict> verdict = record.verdict();
  fmt::print("{}", format == "json" ? screen_json(record) : format_table(step_table(record), format));
  if (!verdict) throw std::runtime_error("the device can run none of the steps. Choose other types or shapes.");
  if (takes_prose(format)) {
    fmt::print("\nVerdict on the {}: {}\n", record.part_name, record.outcome());
    if (!is_failure(*verdict) && !record.is_self_test()) fmt::print("{}\n", kScreenScope);
  }
  return is_failure(*verdict) ? Exit::CheckFailed : Exit::Done;
}

Exit screen(const Invocation& invocation) {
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

Verb screen_verb() {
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

}  // namespace fewread
