#include "studies/budget/plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fewread::studies {
namespace {

/// Full readout's prices are known beforehand. In one ladder by price, the search ends at the first design that serves.
void merge_ladders(Method& method) {
  method.ladders = [apart = method](const DesignContext& context) {
    const std::vector<Ladder> ladders = apart.ladders(context);
    Ladder merged;
    for (size_t rung = 0; rung < std::ranges::max(ladders, {}, &Ladder::size).size(); ++rung) {
      for (const Ladder& ladder : ladders) {
        if (rung < ladder.size()) merged.push_back(ladder[rung]);
      }
    }
    std::ranges::stable_sort(merged, {}, [&](const std::string& text) {
      const auto design = apart.parse_design(text);
      const int lines = design.text("direction") == "forward" ? context.shape.cols : context.shape.rows;
      return design.count("repeats") * (design.text("probes") == "hadamard" ? context.inputs.dense_phases(lines) : 1);
    });
    return std::vector<Ladder>{merged};
  };
}

Columns summary_columns() {
  Columns columns{
      mean_column("method"),
      mean_column("reads"),
      mean_column("f1"),
      mean_column("escape_rate"),
      {"escape_high", ColumnType::Real, "one-sided upper bound on the escape rate over these tiles"},
      {"meets_bar", ColumnType::Boolean, "the bounds meet the target and the limit on false alarms"},
      mean_column("noise"),
      mean_column("faults"),
      {"target", ColumnType::Real, "the F1 to reach, or the escape rate to stay under"},
      {"target_kind", ColumnType::Text, "target-f1 or max-escape"},
      {"design", ColumnType::Text, "the design that was evaluated, as table --design takes it"},
      {"max_reads", ColumnType::Integer, "the most reads that any tile took"},
      mean_column("transposed_reads"),
      mean_column("calibration_reads"),
      {"f1_low", ColumnType::Real, "one-sided lower bound on the mean F1 over these tiles", 3},
      mean_column("false_alarms"),
      {"false_alarms_high", ColumnType::Real, "one-sided upper bound on the false alarms of a tile"},
      mean_column("not_sparse_rate"),
      {"worst_tile_escape_rate", ColumnType::Real, "the escape rate on the tile where it was highest", 3},
      {"instances", ColumnType::Integer, "evaluation instances"},
      {"confidence", ColumnType::Real,
       "of the bounds: 0.96 at the first attempt and 0.99 at the second, so 0.95 in all", 2},
      {"smallest_deviation", ColumnType::Real,
       "from this share of the largest weight up, 95% of visible faults were found", 2},
      {"chip_escape_rate", ColumnType::Real, "the chance that one check misses a visible fault on any of --tiles"},
      {"chip_escape_high", ColumnType::Real, "the same from escape_high"},
      {"chip_false_alarms", ColumnType::Real, "false alarms of one check on all of --tiles"}};
  const auto add_costs = [&](const std::string& prefix) {
    std::ranges::copy(chip::CheckCost::columns(prefix), std::back_inserter(columns));
  };
  add_costs("");
  columns.push_back(
      {"use_full_readout", ColumnType::Boolean, "it meets the target, and this method does not at less cost"});
  columns.push_back({"full_readout_meets_bar", ColumnType::Boolean, "full readout meets the target"});
  columns.push_back({"full_readout_reads", ColumnType::Real, "the reads of full readout for the same target", 0});
  add_costs("full_readout_");
  columns.push_back(
      {"sufficient_reads", ColumnType::Real, "the reads that the paper's sufficient condition for OMP asks for", 0});
  add_costs("sufficient_");
  columns.push_back({"reason", ColumnType::Text, "why the target was not met"});
  for (const char* name : {"undecided_share", "coverage", "scored_share"}) columns.push_back(mean_column(name));
  columns.push_back({"age_seconds", ColumnType::Real, "the age that this row is of: the worst of those tried"});
  columns.push_back({"command", ColumnType::Text, "what gives your own tile the probes that were sized"});
  for (const char* name : {"phases", "commissioning_reads"}) columns.push_back(mean_column(name));
  columns.push_back({"full_readout_phases", ColumnType::Real, "the phases of full readout for the same target", 0});
  columns.push_back({"sufficient_phases", ColumnType::Real, "the phases of the sufficient condition's reads", 0});
  columns.push_back({"controller_bytes", ColumnType::Real, "that a controller needs for a tile, at least", 0});
  columns.push_back({"controller_operations", ColumnType::Real, "of a tile's check, at least", 0});
  columns.push_back({"faint_draws", ColumnType::Integer,
                     "further instances, of which those with a faint fault were checked for escapes"});
  return columns;
}

void require_enough_instances(const BudgetPlan& plan) {
  const size_t tiles = plan.weights.origins(Split::Evaluation).size();
  if (std::cmp_less(plan.max_instances, tiles))
    refuse_option("max-instances", "each of the {0} tiles needs an instance. Give at least {0}.", tiles);
  std::int64_t trials = 0;
  for (const Target& target : plan.targets) {
    if (plan.instances(plan.conditions().front(), target) < target.instances_to_prove()) {
      refuse_option(
          "max-instances",
          "{} instances cannot show this target, even if none fails. That takes at least {:.0f}, and about {:.6g} "
          "to size a budget. Raise this, or loosen the target.",
          plan.max_instances, target.instances_to_prove(), target.instances_needed(plan.faults.front()));
    }
    for (const Condition condition : plan.conditions()) trials += plan.instances(condition, target);
  }
  trials *= std::ssize(plan.with_yardstick()) * std::ssize(plan.ages());
  if (trials > kMostTrials) {
    refuse_option("max-instances", "this sweep has {} trials, and the limit is {}. Lower this, or split the sweep.",
                  trials, kMostTrials);
  }
}

}  // namespace

/// Young devices have larger errors and more visible faults than old ones, so the oldest tile need not be the hardest.
/// Drift goes with the logarithm of time, and so does the middle age.
std::vector<double> BudgetPlan::ages() const {
  const chip::Chip& chip = setup.built;
  const double first = setup.first_age();
  if (!chip.devices.law || one_age || chip.age <= first) return {chip.age};
  const double middle = std::sqrt(std::max(first, chip.devices.law->first_read) * chip.age);
  if (middle > chip.age / 3) return {first, chip.age};
  return {first, middle, chip.age};
}

std::vector<Method> BudgetPlan::with_yardstick() const {
  std::vector<Method> all = methods;
  if (std::ranges::count(all, kFullReadout, &Method::name) == 0)
    all.push_back(find_method(kFullReadout, builtin_methods(), false));
  merge_ladders(*std::ranges::find(all, kFullReadout, &Method::name));
  return all;
}

int BudgetPlan::instances(Condition condition, const Target& target) const {
  const auto tiles = static_cast<int>(weights.origins(Split::Evaluation).size());
  const int most = max_instances / tiles * tiles;
  // A network's layers are reported one by one, so each needs a few instances.
  const double wanted =
      std::max(target.instances_needed(condition.faults), weights.network() != nullptr ? 2.0 * tiles : 0);
  return static_cast<int>(std::min<double>(std::ceil(wanted / tiles) * tiles, most));
}

std::vector<Condition> BudgetPlan::at_each_age(Condition condition) const {
  std::vector<Condition> each;
  for (const double age : ages()) each.push_back({condition.faults, condition.noise, age});
  return each;
}

StudyLayout BudgetPlan::layout() const {
  setup.require_visible_faults();
  require_enough_instances(*this);
  StudyLayout layout{.summary = summary_columns(),
                     .instances = instance_columns(),
                     .keys = {"method", "noise", "faults", "target"},
                     .costs = {"reads", "max_reads", "transposed_reads", "phases"}};
  layout.instances.push_back(*std::ranges::find(layout.summary, "target", &Column::name));
  for (const Column& column : chip::CheckCost::columns()) layout.costs.push_back(column.name);
  add_to(layout);
  for (const Target& target : targets) {
    layout.labels["target"].push_back(fmt::format("{}", target.value));
    for (const Condition condition : conditions()) {
      layout.implied[fmt::format("the number of instances at {} faults and {} {}", condition.faults, target.name(),
                                 target.value)] = std::to_string(instances(condition, target));
    }
  }
  if (const auto limit = targets[0].max_false_alarms)
    layout.implied["the limit on false alarms"] = fmt::format("{}", *limit);
  return layout;
}

}  // namespace fewread::studies
