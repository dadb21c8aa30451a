#include "health/verbs.hpp"
#include "health/wear/fleet_file.hpp"
#include "health/wear/tables.hpp"
#include "health/wear/view.hpp"
#include "io/file_set.hpp"
#include "io/files.hpp"
#include "io/table_text.hpp"

namespace fewread::health {
namespace {

Options wear_options() {
  using namespace option;
  const Options own{
      fraction("threshold", "the wear, from a unit's first reading, that ends its life", 0, 1e18),
      choice("model", "the process; only gamma-random lets units wear at their own rates", wear_process_names())
          .by_default("gamma-random"),
      flag("curved",
           "wear follows a fitted power of time (default: where the records demand it; --curved=false keeps it "
           "straight)"),
      fraction("quantiles", "the chances of having reached the threshold whose times are given", 1e-6, 0.999999)
          .shown_as("LIST")
          .by_default("0.01,0.05,0.1,0.5,0.9,0.95,0.99")
          .listed(),
      text("unit", "NAME", "also give this unit's remaining time, from its own history"),
      number("until",
             "histories end at this age, in the file's unit of time or in days (default: the unit's last reading, or "
             "without --unit a third of a usual life)")
          .shown_as("T"),
      fraction("coverage", "of the conformal bound and of the drawn band", 0.5, 0.99999)
          .shown_as("P")
          .by_default("0.9"),
      number("horizon", "the longest bound; only units watched so long calibrate it (default: what half of them were)")
          .shown_as("T"),
      flag("validate", "check coverage, concordance and the integrated Brier score on held-out units"),
      input("transfer", "FILE", "another fleet: measure how much shorter the bound must be to hold there"),
      integer("splits", "random splits of --validate and --transfer", 1, 1000).by_default(std::to_string(kWearSplits))};
  return own + fleet_format_options() +
         Options{api::out_option("also write the tables as CSV, wear.json and trajectory.svg")};
}

WearRequest wear_request(const Settings& settings) {
  if (!settings.has("threshold")) settings.reject("threshold", "is missing. Give the wear that ends a unit's life.");
  for (const char* name : {"threshold", "horizon"}) {
    if (settings.has(name) && settings.number(name) < 1e-30)
      settings.reject(name, "is 0 or nearly so. Give a value above 0.");
  }
  const bool checks = settings.flag("validate") || settings.has("transfer");
  if (!checks) settings.refuse_idle({"splits"}, "without --validate or --transfer");
  if (!checks && !settings.has("unit")) settings.refuse_idle({"until"}, "without --unit, --validate or --transfer");
  if (checks && settings.text("format") == "csv" && !settings.has("out"))
    settings.reject("format", "CSV holds the quantiles alone. Add --out for the other tables, or use json.");
  WearRequest request{.options = {.form = {wear_process_named(settings.text("model"))},
                                  .threshold = settings.number("threshold"),
                                  .coverage = settings.number("coverage"),
                                  .horizon = settings.has("horizon") ? settings.number("horizon") : 0,
                                  .seed = static_cast<std::uint64_t>(settings.integer("seed"))},
                      .probabilities = settings.numbers("quantiles"),
                      .validate = settings.flag("validate"),
                      .splits = settings.count("splits")};
  if (settings.has("unit")) request.unit = settings.text("unit");
  if (settings.has("until")) request.history = settings.number("until");
  if (settings.has("transfer")) request.other_fleet = read_fleet(settings.text("transfer"), fleet_format(settings));
  return request;
}

void write_wear_files(const std::filesystem::path& out, const WearAnalysis& analysis) {
  const BoundOptions& options = analysis.request.options;
  const WearForecast& forecast = analysis.forecasts.back();
  const WearTrajectory trajectory =
      project_wear(analysis.fit.model, options.threshold, forecast.history, options.coverage);
  const WearFigure figure{.title = fmt::format("Wear of {}, by the {} model",
                                               forecast.unit.empty() ? "a new unit" : "unit " + excerpt(forecast.unit),
                                               analysis.fit.model.name()),
                          .bound = forecast.bound.time,
                          .coverage = options.coverage,
                          .time_unit = analysis.time_unit};
  const report::Chart chart = chart_wear(trajectory, figure);
  io::FileSet files(out);
  const std::filesystem::path& folder = files.draft();
  for (const auto& [name, table] : wear_tables(analysis))
    io::write_file(folder / (name + ".csv"), format_table(table, "csv"));
  io::write_file(folder / "trajectory.csv", format_table(trajectory_table(trajectory), "csv"));
  io::write_file(folder / "trajectory.svg", report::draw_chart(chart.title, chart.panels, chart.panels_across));
  io::write_file(folder / "wear.json", format_wear(analysis, "json"));
  files.commit();
}

api::Reply run_wear(const api::Invocation& invocation) {
  const Settings& settings = invocation.settings;
  WearRequest request = wear_request(settings);
  const auto folder = invocation.output_folder();
  Fleet fleet = read_fleet(invocation.arguments.front(), fleet_format(settings));
  settle_curve(settings, fleet, request.options.form);
  const WearAnalysis analysis = analyse_wear(fleet, request);
  if (const auto& tell = invocation.caller.tell; settings.text("format") == "csv") {
    if (!analysis.time_unit.empty()) tell(fmt::format("Times are in {}.", analysis.time_unit));
    std::ranges::for_each(analysis.notes, tell);
    for (const WearForecast& forecast : analysis.forecasts) {
      if (!forecast.bound.time) tell(forecast.bound.shortfall);
    }
  }
  return {.show = [analysis](const std::string& format) { return format_wear(analysis, format); },
          .failure = folder ? failure_of([&] { write_wear_files(*folder, analysis); }) : nullptr};
}

}  // namespace

api::Verb wear_verb() {
  return {
      .name = "wear",
      .arguments = "FILE",
      .min_arguments = 1,
      .max_arguments = 1,
      .summary = "Project wear to a threshold, as a band with a conformal bound",
      .description =
          "FILE has the columns unit, time and wear, as loop --out writes them. Time is a number or a date, and "
          "time, wear and the threshold count from each unit's first reading. Fits a process to the fleet, and gives "
          "the quantiles of the time to the threshold and a lower bound that holds even if the model is wrong. A "
          "counter that stands still between readings is fitted as a count.",
      .examples = {"fewread wear life/wear-adaptive.csv --threshold 64 --time-unit years",
                   "fewread wear lasers.csv --threshold 10 --unit 104 --until 2000 --out laser-104",
                   "fewread wear cracks.csv --model inverse-gaussian --curved --threshold 0.7",
                   "fewread wear fleet.csv --threshold 64 --validate --transfer hotter-fleet.csv"},
      .options = wear_options(),
      .run = run_wear};
}

}  // namespace fewread::health
