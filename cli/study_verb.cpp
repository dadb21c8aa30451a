#include "cli/study_verb.hpp"

#include "io/files.hpp"
#include "io/table_text.hpp"
#include "report/study_run.hpp"
#include "report/study_view.hpp"
#include "studies/output_folder.hpp"

namespace fewread {
namespace {

/// The summary with the times that are its rows' own.
Table with_times(const Table& summary, const Table& timing) {
  Columns columns = summary.columns();
  std::vector<std::string> added;
  for (const Column& column : timing.columns()) {
    if (summary.has_column(column.name)) continue;
    columns.push_back(column);
    added.push_back(column.name);
  }
  Table joined(columns);
  for (size_t r = 0; r < summary.size(); ++r) {
    std::vector<Entry> row = summary.row(r);
    for (const std::string& name : added) row.emplace_back(timing.number(r, name));
    joined.add_row(row);
  }
  return joined;
}

void print_result(const Study& study, const Settings& settings, const StudyResult& result) {
  const std::string format = settings.text("format");
  const bool timed = settings.flag("timing") && result.timing.size() > 0;
  if (timed && (format == "csv" || format == "json")) {
    fmt::print("{}", format_table(with_times(result.summary, result.timing), format));
  } else {
    fmt::print("{}{}", format_study(study.name, result, format),
               timed ? "\n" + format_table(result.timing, format) : "");
  }
}

Exit run_and_print(const Study& study, const Settings& settings) {
  run_study(study, settings,
            {.seed = static_cast<std::uint64_t>(settings.integer("seed")),
             .threads = settings.count("threads"),
             .out = output_folder(settings),
             .tell = [](const std::string& news) { fmt::print(stderr, "fewread: {}\n", news); },
             .show = [&](const StudyResult& result) { print_result(study, settings, result); }});
  return Exit::Done;
}

}  // namespace

Option out_option(std::string help) { return {.name = "out", .value_name = "DIR", .help = std::move(help)}; }

std::optional<std::filesystem::path> output_folder(const Settings& settings) {
  if (!settings.has("out")) return std::nullopt;
  check_output_folder(settings.text("out"));
  return settings.text("out");
}

Verb study_verb(const Study& study, Verb verb) {
  verb.name = study.name;
  verb.options =
      study.options +
      Options{out_option("also write CSV, HDF5 with every instance and the settings, and SVG figures; an interrupted "
                         "run resumes from there"),
              overwrite_option(),
              {.name = "timing", .kind = OptionKind::Flag, .help = "add times, which differ from run to run"}};
  verb.run = [study](const Invocation& invocation) { return run_and_print(study, invocation.settings); };
  return verb;
}

}  // namespace fewread
