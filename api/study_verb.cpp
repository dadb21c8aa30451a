#include "api/study_verb.hpp"

#include "api/catalogue.hpp"
#include "io/table_text.hpp"
#include "studies/harness/study_run.hpp"
#include "studies/harness/study_view.hpp"
#include "studies/harness/sweep.hpp"

namespace fewread::api {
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

Reply run_as_asked(const studies::Study& study, const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  studies::StudyRun done =
      studies::run_and_save(invocation.caller.leads_ranks ? studies::across_ranks(study) : study, settings,
                            {.seed = invocation.seed(),
                             .threads = settings.count("threads"),
                             .out = invocation.output_folder(),
                             .overwrite = settings.flag("overwrite"),
                             .decoders = invocation.caller.decoders,
                             .tell = invocation.caller.tell});
  if (!settings.flag("timing")) done.result.timing = {};
  const auto result = std::make_shared<const studies::StudyResult>(std::move(done.result));
  const auto show = [result, view = study.view](const std::string& format) {
    if (result->timing.size() == 0) return studies::format_study(view, *result, format);
    if (format == "csv" || format == "json") return format_table(with_times(result->summary, result->timing), format);
    return studies::format_study(view, *result, format) + "\n" + format_table(result->timing, format);
  };
  return {.show = show, .failure = done.unsaved, .tables = result};
}

}  // namespace

Verb study_verb(Verb verb) {
  verb.study = studies::sweeping(verb.study);
  verb.name = verb.study.name;
  verb.description += " Each option of the chip takes a list, and is then a column of the result.";
  verb.options =
      verb.study.options +
      Options{out_option("also write CSV, HDF5 with every instance and the settings, and SVG figures; an interrupted "
                         "run resumes from there"),
              overwrite_option(), option::flag("timing", "add times, which differ from run to run")};
  verb.run = [study = verb.study](const Invocation& invocation) { return run_as_asked(study, invocation); };
  return verb;
}

claims::Registry registry_of(const Invocation& invocation) {
  const Caller& caller = invocation.caller;
  const std::vector<studies::Study> offered = all_studies(caller.methods);
  return {invocation.settings.text("ledger"),
          invocation.settings.text("runs"),
          caller.leads_ranks ? studies::across_ranks(offered) : offered,
          caller.tell,
          caller.decoders,
          caller.sources};
}

}  // namespace fewread::api
