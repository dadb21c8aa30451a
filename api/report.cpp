#include <limits>

#include "api/verbs.hpp"
#include "claims/views/report_page.hpp"
#include "io/files.hpp"
#include "io/table_text.hpp"

namespace fewread::api {
namespace {

Reply write_report(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const auto folder = invocation.output_folder();
  if (!folder) refuse("give the folder to write index.html to as --out DIR.");
  claims::Registry registry = registry_of(invocation);
  registry.studies.push_back({"commission", commission_verb().options});
  registry.studies.push_back({"locate", locate_verb(builtin_methods()).options});
  const claims::ReportContents contents = claims::gather_report(registry, invocation.arguments);
  const TextMap figures = settings.flag("figures") ? claims::report_figures(contents) : TextMap{};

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
                  option::flag("figures", "also write each figure as an SVG file, in the subfolder figures")},
      .run = write_report};
}

}  // namespace fewread::api
