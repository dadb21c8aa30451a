#include "api/verbs.hpp"
#include "io/file_set.hpp"
#include "io/table_text.hpp"
#include "studies/fit_device/fit.hpp"

namespace fewread::api {
namespace {

Reply run_fit(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const std::filesystem::path out = settings.text("out");
  if (out.extension() != ".yaml" && out.extension() != ".yml")
    settings.reject("out", "give the device file to write, such as device.yaml.");
  const std::filesystem::path figure = std::filesystem::path(out).replace_extension(".svg");
  for (const std::filesystem::path& path : {out, figure}) {
    if (exists(path) && !settings.flag("overwrite"))
      settings.reject("out", "{} exists. Give another name, or add --overwrite.", path.string());
  }
  if (settings.has("targets")) settings.refuse_idle({"target-column", "time-column", "value-column"}, "on matrices");
  const studies::DeviceFit fit = studies::fit_device(studies::read_measurements(
      {invocation.arguments, settings.text("targets"), settings.numbers("times"), settings.text("unit"),
       settings.text("target-column"), settings.text("time-column"), settings.text("value-column")}));
  io::FileSet files(absolute(out).parent_path());
  io::write_file(files.draft() / out.filename(), fit.law->yaml());
  io::write_file(files.draft() / figure.filename(),
                 report::draw_chart(fit.chart.title, fit.chart.panels, fit.chart.panels_across));
  files.commit();
  const std::string closing = fmt::format(
      "\nWrote {0}, with a range of {2:g} to {3:g} uS, and the figure {1}. Give it to a study as --device {0}.\n",
      out.string(), figure.string(), fit.law->g_min, fit.law->g_max);
  return {[table = fit.comparison, closing](const std::string& format) {
    return format_table(table, format) + (format == "text" ? closing : "");
  }};
}

}  // namespace

Verb fit_device_verb() {
  using namespace option;
  const auto column = [](const std::string& name) {
    return text(name + "-column", "NAME", fmt::format("the heading of the {}s, where it is not plain", name));
  };
  return {
      .name = "fit-device",
      .arguments = "FILE...",
      .min_arguments = 1,
      .max_arguments = 256,
      .summary = "Make a device file from measured conductances",
      .description =
          "Each file is a table with the columns target, time and value, or with a column of values for each time. "
          "With "
          "--targets, each is a matrix. The law is a table of quantiles over target and time, so it keeps heavy tails. "
          "A "
          "figure beside the device file shows the fit and the data.",
      .examples =
          {"fewread fit-device relaxation.csv --out device.yaml",
           "fewread fit-device after-1s.csv after-1d.csv --targets targets.csv --times 1s,1d --out device.yaml"},
      .options = {text("out", "DEVICE.yaml", "the device file to write. Required"),
                  flag("overwrite", "let --out replace a file"),
                  input("targets", "FILE", "a matrix of the conductances that the devices were meant to have"),
                  duration("times",
                           "for each file, the time since programming, where it does not say (default for a table: 0)")
                      .shown_as("LIST")
                      .listed()
                      .with(&Option::repeats, true),
                  choice("unit", "of conductances or resistances that have none in the file (default: uS)",
                         studies::measurement_units()),
                  column("target"), column("time"), column("value")},
      .run = run_fit};
}

}  // namespace fewread::api
