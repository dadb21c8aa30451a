#include <nlohmann/json.hpp>

#include "api/verbs.hpp"
#include "claims/views/grade_view.hpp"
#include "studies/harness/study_view.hpp"

namespace fewread::api {
namespace {

Reply run_file(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const claims::Registry registry = registry_of(invocation);
  const std::string& file = invocation.arguments.front();
  studies::Executor executor(settings.count("threads"));
  claims::ClaimRun done = claims::run_claim(registry, file, executor);
  const studies::StudyView view = registry.study(done.registration.study, file).view;
  const auto tables = std::make_shared<const studies::StudyResult>(std::move(done.result));
  const auto show = [=, criteria = claims::parse_criteria(done.registration.text, file),
                     folder = (registry.runs / done.run.record.folder).string()](const std::string& format) {
    const bool counted = done.counted_verdict.empty();
    std::string graded = claims::format_grade(
        criteria, done.run.record.grade, format,
        {{"counted", counted}, {"entry", done.run.entry}, {"seed", done.run.seed}, {"folder", folder}});
    if (format != "text" && format != "markdown") return graded;
    return fmt::format(
        "{}\n{}\nEntry {}, in {}. {}\n", studies::format_study(view, *tables, format), graded, done.run.entry, folder,
        counted ? "This is the counted run."
                : fmt::format("This is a replication; the counted run's {} stands.", done.counted_verdict));
  };
  return {.show = show,
          .status = exit_of(!settings.flag("require-pass") || done.run.record.grade.verdict == "PASS"),
          .tables = tables,
          .tables_text = studies::format_study(view, *tables, settings.text("format"))};
}

}  // namespace

Verb run_verb() {
  return {
      .name = "run",
      .arguments = "FILE",
      .min_arguments = 1,
      .max_arguments = 1,
      .summary = "Run a registered claim and record its verdict",
      .description =
          "Logs the start, runs the study as it was registered, writes a run folder and appends the verdict. The seed "
          "comes "
          "from the ledger, not from --seed. The first finished run counts, and later ones are replications.",
      .examples = {"fewread run my-claim.yaml", "fewread run my-claim.yaml --require-pass --format json"},
      .options = {option::flag("require-pass", "exit with 1 unless the verdict is PASS")},
      .run = run_file};
}

}  // namespace fewread::api
