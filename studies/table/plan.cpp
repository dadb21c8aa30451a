#include "studies/table/plan.hpp"

#include <algorithm>

#include "io/files.hpp"
#include "studies/trials/outcome_tables.hpp"

namespace fewread {
namespace {

/// --published stands for the study's tiles, so nothing else may describe a tile.
Settings with_published_tiles(Settings settings) {
  if (!settings.flag("published")) return settings;
  if (!settings.has("weights")) settings.set("weights", "normal:0.3");
  for (const Option& option : WeightSource::options() + TileSetup::options()) {
    const std::string text = settings.text(option.name);
    if (settings.changed(option.name) && text != "normal:0.3" && text != "256x256" && text != "programmed") {
      settings.reject(
          option.name,
          "the published figures are for ideal normal:0.3 tiles of 256 x 256. Leave out this option or --published.");
    }
  }
  return settings;
}

}  // namespace

Options TablePlan::options(const std::vector<Method>& offered) {
  const Option methods =
      methods_option(offered, "omp,omp-forward,wei-roth,wei-roth-line,x-abft,full-readout,bayes,adaptive");
  return Options{
             methods,
             faults_option("1,4,16,64", true),
             noise_option("1%,2%,4%", true),
             {.name = "instances",
              .kind = OptionKind::Integer,
              .value_name = "N",
              .help = "fault draws for each cell of the table, in each split (default: 240, and more below 16 faults, "
                      "up to 3840)",
              .min = 1,
              .max = kMostTrials},
             {.name = "reads",
              .kind = OptionKind::Integer,
              .value_name = "N",
              .help =
                  "skip selection for the methods that take a read count: N dense probes, or at most N adaptive ones",
              .min = 1,
              .max = kMaxLines},
             {.name = "design",
              .value_name = "TEXT",
              .help = "skip selection and use this design, such as 'r=4 M=2 R=16'"},
             {.name = "calibration-f1",
              .kind = OptionKind::Fraction,
              .value_name = "F",
              .help = "choose the cheapest design that reaches this F1 on the calibration split (default: 0.93 for the "
                      "published methods, 0.92 for the others)",
              .max = 1},
             {.name = "one-design",
              .kind = OptionKind::Flag,
              .help = "choose one design for each method that serves every cell of the table"},
             {.name = "charge-calibration",
              .kind = OptionKind::Flag,
              .help = "count the reads that measure the noise as reads"},
             {.name = "relative-to",
              .kind = OptionKind::Choice,
              .value_name = "METHOD",
              .help = "add paired read ratios and F1 differences to this method",
              .choices = methods.choices},
             {.name = "published",
              .kind = OptionKind::Flag,
              .help = "set the study's figures beside ours, on normal:0.3 tiles like its own"},
         } +
         WeightSource::options() + TileSetup::options();
}

TablePlan::TablePlan(const Settings& given, const std::vector<Method>& offered)
    : settings(with_published_tiles(given)),
      weights(settings),
      setup(settings),
      methods(setup.usable(settings, find_methods(settings.texts("methods"), offered, setup.reads.forward_only))),
      conditions(conditions_of(settings, settings.counts("faults"), weights.shape())) {
  setup.check_faults(settings, weights.shape());
  const auto fixed =
      std::ranges::count_if(methods, [&](const Method& method) { return fixed_design(settings, method).has_value(); });
  if (fixed == 0 && settings.has("reads"))
    settings.reject("reads", "none of these methods takes a read count. Use --design.");
  for (const char* name : {"calibration-f1", "one-design"}) {
    if (fixed == std::ssize(methods) && settings.changed(name))
      settings.reject(name, "every design is fixed, so this has no effect. Leave it out.");
  }
  if (settings.has("relative-to")) {
    const std::string name =
        find_methods({settings.text("relative-to")}, offered, setup.reads.forward_only).front().name;
    yardstick = std::ranges::find(methods, name, &Method::name) - methods.begin();
    if (yardstick == methods.size())
      settings.reject("relative-to", "{} is not among the methods. Add it to --methods.", name);
  }
  std::int64_t trials = 0;
  for (const Condition condition : conditions) trials += std::ssize(methods) * instances(condition);
  if (trials > kMostTrials)
    settings.reject("instances",
                    "this table has {} trials, and the limit is {}. Use fewer instances, or split the table.", trials,
                    kMostTrials);
}

int TablePlan::instances(Condition condition) const {
  return settings.has("instances") ? settings.count("instances") : usual_instances(condition.faults);
}

double TablePlan::calibration_f1(const Method& method) const {
  return settings.has("calibration-f1") ? settings.number("calibration-f1") : method.calibration_f1;
}

StudyLayout TablePlan::layout() const {
  StudyLayout layout{
      .instances = instance_columns(), .keys = {"method", "noise", "faults"}, .costs = {"reads", "max_reads"}};
  Columns& columns = layout.summary;
  const auto add_means = [&](std::initializer_list<const char*> names) {
    for (const char* name : names) columns.push_back(mean_column(name));
  };
  const auto add_bounds = [&](const std::string& name) {
    for (const char* end : {"low", "high"})
      columns.push_back({name + "_" + end, ColumnType::Real, "bound of the 95% interval, clustered by tile", 3});
  };
  add_means({"method", "noise", "faults", "reads", "calibration_reads", "f1"});
  add_bounds("f1");
  add_means({"precision", "recall", "escape_rate", "false_alarms"});
  columns.push_back({"instances", ColumnType::Integer, "evaluation instances"});
  columns.push_back({"meets_bar", ColumnType::Boolean, "the mean F1 is at least 0.9"});
  columns.push_back({"design", ColumnType::Text, "the design that was evaluated, as --design takes it"});
  columns.push_back({"max_reads", ColumnType::Integer, "the most reads that any tile took"});
  add_means({"not_sparse_rate"});
  std::ranges::copy(class_recall_columns(), std::back_inserter(columns));
  add_means({"undecided_share", "coverage", "scored_share"});
  if (yardstick) {
    columns.push_back(
        {"read_ratio", ColumnType::Real, "reads over those of --relative-to, where both meet the bar", 3});
    add_bounds("read_ratio");
    columns.push_back({"f1_difference", ColumnType::Real, "F1 less that of --relative-to", 3});
    add_bounds("f1_difference");
  }

  if (settings.flag("published")) {
    columns.push_back({"published_reads", ColumnType::Real, "the study's read count", 1});
    columns.push_back({"published_f1", ColumnType::Real, "the study's F1", 3});
    layout.inputs.push_back(published_table_file());
  }
  for (const Method& method : methods) {
    layout.labels["method"].push_back(method.name);
    layout.implied["the calibration F1 of " + method.name] = fmt::format("{}", calibration_f1(method));
    if (const auto design = fixed_design(settings, method)) layout.implied["the design of " + method.name] = *design;
  }
  for (const Condition condition : conditions)
    layout.implied[fmt::format("the number of instances at {} faults", condition.faults)] =
        std::to_string(instances(condition));
  for (const char* key : {"noise", "faults"}) layout.labels[key] = settings.texts(key);
  layout.implied["the set of tiles"] = weights.describe();
  if (setup.pcm) layout.implied["the tile"] = setup.describe();
  if (!weights.file().empty()) layout.inputs.push_back(weights.file());
  std::ranges::copy(setup.inputs, std::back_inserter(layout.inputs));
  return layout;
}

std::string published_table_file() { return bundled_file("published-localization.csv"); }

}  // namespace fewread
