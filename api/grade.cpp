#include "api/verbs.hpp"
#include "claims/metrics_files.hpp"
#include "claims/views/grade_view.hpp"
#include "io/files.hpp"

namespace fewread::api {
namespace {

Reply run_grade(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const std::string& file = invocation.arguments.front();
  const claims::MetricsFiles tables = read_metrics_files(settings);
  const claims::Criteria criteria = claims::parse_criteria(io::read_text_file(file, 4 * io::kMebibyte), file);
  const claims::Grade result = claims::grade(criteria, claims::read_metrics(tables, criteria));
  return {[criteria, result](const std::string& format) { return claims::format_grade(criteria, result, format); },
          exit_of(!settings.flag("require-pass") || result.verdict == "PASS")};
}

}  // namespace

claims::MetricsFiles read_metrics_files(const Settings& settings) {
  if (!settings.has("metrics")) settings.reject("metrics", "is missing. Name the CSV file to grade.");
  const std::string metrics = settings.text("metrics");
  const std::string instances =
      settings.has("instances") || !metrics.ends_with(".h5") ? settings.text("instances") : metrics;
  if (settings.has("keys") && instances.empty())
    settings.reject("keys", "has no effect without --instances. Leave it out.");
  return {metrics, instances, settings.texts("keys")};
}

Verb grade_verb() {
  return {
      .name = "grade",
      .arguments = "FILE",
      .min_arguments = 1,
      .max_arguments = 1,
      .summary = "Grade a claim on any CSV of metrics, without the ledger",
      .description =
          "Holds each clause of a criteria file against a table, from fewread or another simulator, and prints "
          "PASS, KILL or INCONCLUSIVE. No study runs and nothing is written. docs/topics/criteria.md has the syntax.",
      .examples = {"fewread grade claim.yaml --metrics table.csv",
                   "fewread grade claim.yaml --metrics table.csv --instances trials.csv --require-pass",
                   "fewread grade claim.yaml --metrics my-table/results.h5"},
      .options =
          {option::input("metrics", "FILE", "the table to grade, with a line of column names, or a run's results.h5"),
           option::input("instances", "FILE",
                         "a row for each trial, for clauses with 'bound' or 'within' (default: those in results.h5)"),
           option::text("keys", "COLUMNS",
                        "the columns that join trials to rows (default: those with the same values in both files)")
               .listed(),
           option::flag("require-pass", "exit with 1 unless the verdict is PASS")},
      .run = run_grade};
}

}  // namespace fewread::api
