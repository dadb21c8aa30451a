#include "studies/table/plan.hpp"

#include <algorithm>

#include "io/files.hpp"

namespace fewread::studies {

StudyLayout TablePlan::layout() const {
  std::int64_t trials = 0;
  for (const Condition condition : conditions()) trials += std::ssize(methods) * instances(condition);
  if (trials > kMostTrials) {
    refuse_option("instances",
                  "this table has {} trials, and the limit is {}. Use fewer instances, or split the table.", trials,
                  kMostTrials);
  }
  StudyLayout layout{.instances = instance_columns(),
                     .keys = {"method", "noise", "faults"},
                     .costs = {"reads", "max_reads", "phases"}};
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
  add_means({"undecided_share", "coverage", "scored_share", "phases", "commissioning_reads"});
  if (yardstick) {
    columns.push_back(
        {"read_ratio", ColumnType::Real, "reads over those of --relative-to, where both meet the bar", 3});
    add_bounds("read_ratio");
    columns.push_back({"f1_difference", ColumnType::Real, "F1 less that of --relative-to", 3});
    add_bounds("f1_difference");
  }

  if (published) {
    columns.push_back({"published_reads", ColumnType::Real, "the paper's read count", 1});
    columns.push_back({"published_f1", ColumnType::Real, "the paper's F1", 3});
    layout.inputs.push_back(published_table_file());
  }
  for (const Method& method : methods) {
    layout.implied["the calibration F1 of " + method.name] = fmt::format("{}", calibration_f1(method));
    if (const auto fixed = design.fixed_for(method)) layout.implied["the design of " + method.name] = *fixed;
  }
  for (const Condition condition : conditions())
    layout.implied[fmt::format("the number of instances at {} faults", condition.faults)] =
        std::to_string(instances(condition));
  add_to(layout);
  return layout;
}

std::string published_table_file() { return io::bundled_file("published-localization.csv"); }

}  // namespace fewread::studies
