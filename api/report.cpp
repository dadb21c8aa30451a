#include <limits>
#include <ranges>

#include "api/verbs.hpp"
#include "claims/views/report_page.hpp"
#include "io/files.hpp"
#include "io/table_text.hpp"

namespace fewread::api {
namespace {

claims::ReportContents gather(const Invocation& invocation, const claims::Registry& of_claims) {
  claims::Registry registry = of_claims;
  registry.studies.push_back({"commission", commission_verb().options});
  registry.studies.push_back({"locate", locate_verb(builtin_methods()).options});
  registry.studies.push_back({claims::kSubmitted});
  return claims::gather_report(registry, invocation.arguments);
}

Option titles_option() {
  return option::flag("titles", "figures have their titles; --titles=false leaves them to your captions")
      .by_default("true");
}

/// The run that was named: the latest that was read, since a named replication is read beside the counted run.
const claims::StoredRun& named_run(const claims::ReportContents& contents, const std::string& name) {
  if (!contents.loose.empty()) return contents.loose[0].stored;
  for (const claims::ReportedClaim& claim : contents.claims) {
    for (const claims::ReportedRun& run : std::views::reverse(claim.runs)) {
      if (!run.problem.empty()) refuse("{} does not verify: {}", name, run.problem);
      if (const auto& stored = run.stored) return *stored;
    }
  }
  refuse("{} has no finished run{}.", name, contents.problems.empty() ? "" : ": " + contents.problems[0]);
}

Reply show_run(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const auto folder = invocation.output_folder();
  if (!folder) settings.refuse_idle({"titles"}, "without --out");
  const claims::Registry registry = registry_of(invocation);
  const claims::ReportContents contents = gather(invocation, registry);
  const claims::StoredRun& run = named_run(contents, invocation.arguments[0]);
  std::map<std::string, Table> tables = run.result.extras;
  tables.insert({{"summary", run.result.summary}, {"instances", run.result.instances}});
  for (const claims::ReportedClaim& claim : contents.claims) {
    for (const claims::ReportedRun& own : claim.runs) {
      if (own.stored && &*own.stored == &run) tables["clauses"] = claims::clause_table(own.run.record.grade);
    }
    registry.tell(fmt::format("{} is {}{}{}.", claim.claim.registration.id, claim.claim.standing(),
                              claim.remarks.empty() ? "" : "; ", claim.remarks));
  }
  const std::string name = settings.text("table");
  if (!name.empty() && !tables.contains(name))
    settings.reject("table", "this run has no table {}. {}", excerpt(name), suggest(name, keys_of(tables)));
  for (const std::string& problem : contents.problems) registry.tell("does not verify: " + one_line(problem));
  for (const auto& [file, svg] : folder ? run.figures(settings.flag("titles")) : TextMap())
    io::write_file(folder.value_or("") / file, svg);
  report::Layout layout = run.layout;
  layout.push_back({.sentences = run.result.notes});
  return {[layout, whole = name.empty(), table = tables[name.empty() ? "summary" : name]](const std::string& format) {
            return whole && format != "csv" && format != "json" ? report::format_layout(layout, format)
                                                                : format_table(table, format);
          },
          exit_of(contents.problems.empty())};
}

Reply write_report(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const auto folder = invocation.output_folder();
  if (!folder) refuse("give the folder to write index.html to as --out DIR.");
  if (!settings.flag("figures")) settings.refuse_idle({"titles"}, "without --figures");
  const claims::Registry registry = registry_of(invocation);
  const claims::ReportContents contents = gather(invocation, registry);
  const TextMap figures =
      settings.flag("figures") ? claims::report_figures(contents, settings.flag("titles")) : TextMap{};

  const std::filesystem::path page = *folder / "index.html";
  io::write_file(page, claims::report_page(contents));
  for (const auto& [name, svg] : figures) io::write_file(*folder / "figures" / name, svg);

  for (const std::string& problem : contents.problems) registry.tell("does not verify: " + one_line(problem));
  Table table({{"file", ColumnType::Text},
               {"status", ColumnType::Text},
               {"claims", ColumnType::Integer},
               {"other_runs", ColumnType::Integer},
               {"figures", ColumnType::Integer}});
  table.add_row({page.string(),
                 !contents.problems.empty() ? "broken"
                 : contents.audit           ? "sound"
                                            : "unregistered",
                 contents.claims.size(), contents.loose.size(), figures.size()});
  return reply_of(table, contents.problems.empty());
}

}  // namespace

Verb report_verb() {
  return {
      .name = "report",
      .arguments = "[RUN...]",
      .max_arguments = std::numeric_limits<int>::max(),
      .summary = "Write one HTML page for some runs, or for the whole ledger",
      .description =
          "A RUN is a claim's id, the folder of a claim's run, or the --out folder of table, budget, drift, loop or "
          "locate. With none, the page shows the whole ledger. It is made from the stored files and needs no network "
          "or script. If the ledger or a run does not verify, the page says so and the exit status is 1.",
      .examples = {"fewread report --out report", "fewread report second-direction my-table --out report --figures"},
      .options = {out_option("the folder that gets index.html"),
                  option::flag("figures", "also write each figure as an SVG file, in the subfolder figures"),
                  titles_option()},
      .run = write_report};
}

Verb show_verb() {
  return {.name = "show",
          .arguments = "RUN",
          .min_arguments = 1,
          .max_arguments = 1,
          .summary = "Print a stored run's tables again, in any format",
          .description =
              "RUN is a claim's id, the folder of a claim's run, or a folder of --out. Nothing is run. A claim's "
              "run is verified first, and its verdict and family are told on standard error.",
          .examples = {"fewread show second-direction --format latex",
                       "fewread show my-table --out figures --titles=false"},
          .options = {option::text("table", "NAME",
                                   "only this one, with all its columns: summary, instances, clauses or a further one"),
                      out_option("also write the figures there, as SVG files"), titles_option()},
          .run = show_run};
}

}  // namespace fewread::api
