#include "claims/views/stored_run.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "claims/registry.hpp"
#include "core/quantities.hpp"
#include "core/shell_line.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "studies/harness/result_files.hpp"
#include "studies/harness/study_view.hpp"
#include "studies/locate/view.hpp"

namespace fewread::claims {
namespace {

bool is_check(const std::string& study) { return study == "locate" || study == "commission"; }

StoredRun read_description(const std::filesystem::path& file) {
  try {
    const auto json = nlohmann::json::parse(io::read_text_file(file, 16 * io::kMebibyte));
    return {.study = json.at("study"),
            .seed = json.at("seed"),
            .version = json.at("version"),
            .commit = json.value("commit", ""),
            .vector_level = json.at("vector_level"),
            .settings = json.value("settings", TextMap{}),
            .inputs = json.value("inputs", TextMap{}),
            .result = {.notes = json.at("notes")}};
  } catch (const nlohmann::json::exception&) {
    refuse("{}: is damaged, or is not the description of a run. Restore it from a copy.", file.string());
  }
}

void show(StoredRun& run) {
  const auto empty = [](const auto& named) { return named.second.size() == 0; };
  if (is_check(run.study)) {
    run.layout = studies::lay_out_localization(run.result);
    run.fault_map = studies::draw_localization(run.result);
    return;
  }
  if (run.study == kSubmitted) {
    run.layout = {{.parts = {run.result.summary}}};
    return;
  }
  std::erase_if(run.result.extras, empty);
  if (run.result.summary.size() == 0) throw std::out_of_range("the summary is empty");
  run.layout = studies::lay_out_study(run.kind.view, run.result);
  run.charts = studies::chart_study(run.kind.view, run.result);
}

/// "1h,30d" for "3600,2592000", where that loses nothing.
std::string with_time_units(const std::string& list) {
  std::vector<std::string> items = split(list, ',');
  for (std::string& item : items) {
    const auto seconds = parse_number(item);
    if (seconds && parse_duration(format_duration(*seconds)) == seconds) item = format_duration(*seconds);
  }
  return join(items, ",");
}

}  // namespace

TextMap StoredRun::figures(bool titles) const {
  if (is_check(study)) return {{"fault-map.svg", studies::draw_localization(result, titles)}};
  TextMap files;
  for (const report::Chart& chart : charts)
    files[chart.name + ".svg"] = report::draw_chart(titles ? chart.title : "", chart.panels, chart.panels_across);
  return files;
}

StoredRun read_stored_run(const std::filesystem::path& folder, const std::vector<studies::Study>& kinds) {
  const std::filesystem::path description = folder / "run.json";
  std::error_code unreadable;
  if (!is_regular_file(description, unreadable)) {
    refuse(
        "{}: holds no finished run, since it has no run.json. Name the --out folder of table, budget, drift, loop or "
        "locate, or the folder of a claim's run.",
        folder.string());
  }
  studies::refuse_other_run_format(folder);
  StoredRun run = read_description(description);
  const auto kind = std::ranges::find(kinds, run.study, &studies::Study::name);
  if (kind == kinds.end()) {
    refuse("{}: a report cannot show a run of {}. Name one of table, budget, drift, loop or locate.", folder.string(),
           excerpt(run.study));
  }
  run.kind = *kind;
  studies::StudyResult tables = studies::stored_result(folder);
  tables.notes = std::move(run.result.notes);
  run.result = std::move(tables);
  try {
    show(run);
  } catch (const std::logic_error&) {  // a table or a column is missing
    refuse("{}: its results.h5 does not hold the tables of '{}'. Run it again into an empty folder.", folder.string(),
           run.study);
  }
  return run;
}

RepeatCommand repeat_command(const StoredRun& run) {
  const Options& options = run.kind.options;
  const Settings defaults(options);
  RepeatCommand command;
  std::vector<std::string> words{"fewread", run.study};
  for (const Option& option : options) {
    const auto found = run.settings.find(option.name);
    if (found == run.settings.end() || found->second == defaults.text(option.name)) continue;
    const std::string flag = "--" + option.name;
    const std::string value = option.kind == OptionKind::Duration ? with_time_units(found->second) : found->second;
    if (option.kind == OptionKind::Flag || value.starts_with('-')) {
      words.push_back(value == "true" ? flag : flag + "=" + value);
    } else {
      words.insert(words.end(), {flag, value});
    }
  }
  words.insert(words.end(), {"--seed", run.seed});
  command.line = shell_line(words);
  try {
    Settings settings(options);
    for (const auto& [name, value] : run.settings) settings.set(name, value);
  } catch (const InputError& error) {
    command.refusal = error.what();
  }
  return command;
}

}  // namespace fewread::claims
