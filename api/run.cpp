#include <nlohmann/json.hpp>

#include "api/verbs.hpp"
#include "claims/views/grade_view.hpp"
#include "studies/harness/study_view.hpp"

namespace fewread::api {
namespace {

/// A submission has no view, and its table is not printed.
Reply reply_to(const Invocation& invocation, const claims::Registry& registry, claims::ClaimRun done) {
  const Settings& settings = invocation.settings;
  const std::string& file = invocation.arguments.front();
  const bool outside = done.registration.outside();
  const studies::StudyView view = outside ? studies::StudyView() : registry.study(done.registration.study, file).view;
  const auto tables = std::make_shared<const studies::StudyResult>(std::move(done.result));
  const auto show = [=, criteria = claims::parse_criteria(done.registration.text, file),
                     folder = (registry.runs / done.run.record.folder).string()](const std::string& format) {
    const bool counted = done.counted_verdict.empty();
    std::string graded = claims::format_grade(criteria, done.run.record.grade, format,
                                              {{"counted", counted},
                                               {"entry", done.run.entry},
                                               {"seed", done.run.seed},
                                               {"folder", folder},
                                               {"submitted", outside},
                                               {"remarks", done.cautions}});
    if (format != "text" && format != "markdown") return graded;
    const char* noun = outside ? "submission" : "run";
    std::string text =
        fmt::format("{}{}\nEntry {}, in {}. {}\n", outside ? "" : studies::format_study(view, *tables, format) + "\n",
                    graded, done.run.entry, folder,
                    counted ? fmt::format("This is the counted {}.", noun)
                            : fmt::format("This {}; the counted {}'s {} stands.",
                                          outside ? "does not count" : "is a replication", noun, done.counted_verdict));
    for (const std::string& caution : done.cautions) text += fmt::format("Note: {}.\n", caution);
    return text;
  };
  if (const std::string format = settings.text("format"); format == "csv" || format == "latex")
    std::ranges::for_each(done.cautions, registry.tell);
  return {.show = show,
          .status = exit_of(!settings.flag("require-pass") || done.run.record.grade.verdict == "PASS"),
          .tables = tables,
          .tables_text = outside ? "" : studies::format_study(view, *tables, settings.text("format"))};
}

Reply run_file(const Invocation& invocation) {
  const claims::Registry registry = registry_of(invocation);
  studies::Executor executor(invocation.settings.count("threads"));
  return reply_to(invocation, registry, claims::run_claim(registry, invocation.arguments.front(), executor));
}

Reply submit_file(const Invocation& invocation) {
  const claims::Registry registry = registry_of(invocation);
  return reply_to(
      invocation, registry,
      claims::submit_results(registry, invocation.arguments.front(), read_metrics_files(invocation.settings)));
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

Verb submit_verb() {
  return {.name = "submit",
          .arguments = "FILE",
          .min_arguments = 1,
          .max_arguments = 1,
          .summary = "Record the results of an outside experiment for a registered claim",
          .description =
              "For a claim that has no study. The table is hashed, stored and graded, and marked as submitted. "
              "The first submission counts, so try the table's layout with grade beforehand.",
          .examples = {"fewread submit my-chip.yaml --metrics measured.csv"},
          .options = grade_verb().options,
          .run = submit_file};
}

}  // namespace fewread::api
