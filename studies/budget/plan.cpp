#include "studies/budget/plan.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/quantities.hpp"
#include "core/text.hpp"

namespace fewread {
namespace {

constexpr double kUsualF1 = 0.9;
constexpr double kUsualFalseAlarms = 0.1;
constexpr int kUsualFaults = 16;

Option fractions_option(std::string name, std::string value_name, std::string help) {
  return {.name = std::move(name),
          .kind = OptionKind::Fraction,
          .value_name = std::move(value_name),
          .help = std::move(help),
          .list = true,
          .max = 1};
}

std::vector<int> fault_counts(const Settings& settings, Shape shape) {
  if (!settings.has("density")) return settings.has("faults") ? settings.counts("faults") : std::vector{kUsualFaults};
  if (settings.has("faults")) settings.reject("density", "--faults also sets the number of faults. Give one of them.");
  std::vector<int> counts;
  for (const double density : settings.numbers("density")) {
    const auto count = static_cast<int>(std::lround(density * static_cast<double>(shape.cells())));
    if (count == 0 && density > 0) {
      settings.reject("density", "{} of {} cells rounds to no fault. Use --faults 1 for the tiles that have one.",
                      format_percent(density), shape.cells());
    }
    if (std::ranges::find(counts, count) == counts.end()) counts.push_back(count);
  }
  return counts;
}

std::vector<Target> targets_of(const Settings& settings) {
  if (settings.has("max-escape") && settings.has("target-f1"))
    settings.reject("max-escape", "--target-f1 also sets the target. Give one of them.");
  Target target{.kind = settings.has("max-escape") ? Target::Kind::Escape : Target::Kind::F1};
  if (target.kind == Target::Kind::Escape) target.max_false_alarms = kUsualFalseAlarms;
  if (settings.has("max-false-alarms")) target.max_false_alarms = settings.number("max-false-alarms");
  if (target.max_false_alarms == 0.0)
    settings.reject("max-false-alarms", "no number of instances can show a rate of 0. Give a limit such as 0.01.");

  std::vector<Target> targets;
  for (const double value : settings.has(target.name()) ? settings.numbers(target.name()) : std::vector{kUsualF1}) {
    if (value <= 0 || value >= 1)
      settings.reject(target.name(), "a confidence bound cannot test {}. Give a value between 0 and 1.", value);
    target.value = value;
    targets.push_back(target);
  }
  return targets;
}

/// Young PCM has larger errors and more visible faults than old PCM, so the oldest tile need not be the hardest. Drift
/// goes with the logarithm of time, and so does the middle age.
std::vector<double> ages_of(const Settings& settings, const TileSetup& setup) {
  if (!setup.pcm || settings.flag("one-age") || setup.age <= setup.check_interval) return {setup.age};
  const double middle = std::sqrt(std::max(setup.check_interval, setup.pcm->device.first_read) * setup.age);
  if (middle > setup.age / 3) return {setup.check_interval, setup.age};
  return {setup.check_interval, middle, setup.age};
}

/// Full readout's ladders have the same prices. As one ladder, the search ends at the first design that serves.
void merge_ladders(Method& method) {
  method.ladders = [apart = method.ladders](const DesignContext& context) {
    const std::vector<Ladder> ladders = apart(context);
    Ladder merged;
    for (size_t rung = 0; rung < std::ranges::max(ladders, {}, &Ladder::size).size(); ++rung) {
      for (const Ladder& ladder : ladders) {
        if (rung < ladder.size()) merged.push_back(ladder[rung]);
      }
    }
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
    std::ranges::copy(CheckCost::columns(prefix), std::back_inserter(columns));
  };
  add_costs("");
  columns.push_back(
      {"use_full_readout", ColumnType::Boolean, "it meets the target, and this method does not in fewer reads"});
  columns.push_back({"full_readout_meets_bar", ColumnType::Boolean, "full readout meets the target"});
  columns.push_back({"full_readout_reads", ColumnType::Real, "the reads of full readout for the same target", 0});
  add_costs("full_readout_");
  columns.push_back(
      {"sufficient_reads", ColumnType::Real, "the reads that the study's sufficient condition for OMP asks for", 0});
  add_costs("sufficient_");
  columns.push_back({"reason", ColumnType::Text, "why the target was not met"});
  for (const char* name : {"undecided_share", "coverage", "scored_share"}) columns.push_back(mean_column(name));
  columns.push_back({"age_seconds", ColumnType::Real, "the age that this row is of: the worst of those tried"});
  columns.push_back({"command", ColumnType::Text, "what gives your own tile the probes that were sized"});
  return columns;
}

}  // namespace

Options BudgetPlan::options(const std::vector<Method>& offered) {
  std::vector<std::string> usual;
  for (const char* name : {"omp-tuned", "bayes", "adaptive", kFullReadout}) {
    if (std::ranges::find(offered, name, &Method::name) != offered.end()) usual.emplace_back(name);
  }
  Option methods = methods_option(offered, join(usual, ","));
  for (const Method& method : offered) {
    if (method.names_rows) std::erase(methods.choices, method.name);
  }
  Option faults = faults_option("", true);
  faults.help += fmt::format(" (default: {})", kUsualFaults);
  const Options own{
      methods,
      faults,
      fractions_option("density", "X", "stuck cells as a share of a tile's cells, in place of --faults"),
      noise_option("2%", true),
      fractions_option("target-f1", "F", "the mean F1 to reach (default: 0.9, unless --max-escape is given)"),
      fractions_option("max-escape", "P", "the largest share of tiles on which a visible fault may be missed"),
      {.name = "max-false-alarms",
       .kind = OptionKind::Number,
       .value_name = "X",
       .help = "the most false alarms on a tile, in the mean (default: 0.1 with --max-escape, else no limit)"},
      {.name = "max-instances",
       .kind = OptionKind::Integer,
       .value_name = "N",
       .help = "the most fault draws for one design; a target takes as many as it needs, up to this",
       .fallback = "100000",
       .min = 2,
       .max = kMostTrials},
      {.name = "one-age",
       .kind = OptionKind::Flag,
       .help = "size for --age alone, and not for the worst age up to it",
       .fallback = "false"}};
  return Chip::with_options(own + WeightSource::options() + TileSetup::options());
}

BudgetPlan::BudgetPlan(const Settings& given, const std::vector<Method>& offered)
    : settings(given),
      weights(settings),
      setup(settings),
      chip(settings),
      methods(setup.usable(settings, find_methods(settings.texts("methods"), offered, setup.reads.forward_only))),
      listed(methods.size()),
      conditions(conditions_of(settings, fault_counts(settings, weights.shape()), weights.shape())),
      targets(targets_of(settings)),
      ages(ages_of(settings, setup)) {
  setup.require_visible_faults(settings);
  if (setup.age == 0) refuse_idle(settings, {"one-age"}, "at --age 0");
  if (settings.has("faults")) setup.check_faults(settings, weights.shape());
  if (std::ranges::find(methods, kFullReadout, &Method::name) == methods.end())
    methods.push_back(find_methods({kFullReadout}, builtin_methods(), false).front());
  merge_ladders(*std::ranges::find(methods, kFullReadout, &Method::name));

  const size_t tiles = weights.origins(Split::Evaluation).size();
  if (std::cmp_less(settings.count("max-instances"), tiles))
    settings.reject("max-instances", "each of the {0} tiles needs an instance. Give at least {0}.", tiles);
  for (const Target& target : targets) {
    if (instances(conditions.front(), target) >= target.instances_to_prove()) continue;
    settings.reject(
        "max-instances",
        "{} instances cannot show this target, even if none fails. That takes at least {:.0f}, and about {:.6g} "
        "to size a budget. Raise this, or loosen the target.",
        settings.count("max-instances"), target.instances_to_prove(),
        target.instances_needed(conditions.front().faults));
  }
  std::int64_t trials = 0;
  for (const Condition condition : conditions) {
    for (const Target& target : targets)
      trials += std::ssize(methods) * std::ssize(ages) * instances(condition, target);
  }
  if (trials > kMostTrials) {
    settings.reject("max-instances", "this sweep has {} trials, and the limit is {}. Lower this, or split the sweep.",
                    trials, kMostTrials);
  }
}

int BudgetPlan::instances(Condition condition, const Target& target) const {
  const auto tiles = static_cast<int>(weights.origins(Split::Evaluation).size());
  const int most = settings.count("max-instances") / tiles * tiles;
  const double wanted = target.instances_needed(condition.faults);
  return static_cast<int>(std::min<double>(std::ceil(wanted / tiles) * tiles, most));
}

std::vector<Condition> BudgetPlan::at_each_age(Condition condition) const {
  std::vector<Condition> each;
  for (const double age : ages) each.push_back({condition.faults, condition.noise, age});
  return each;
}

StudyLayout BudgetPlan::layout() const {
  StudyLayout layout{.summary = summary_columns(),
                     .instances = instance_columns(),
                     .keys = {"method", "noise", "faults", "target"},
                     .costs = {"reads", "max_reads", "transposed_reads"}};
  layout.instances.push_back(*std::ranges::find(layout.summary, "target", &Column::name));
  for (const Column& column : CheckCost::columns()) layout.costs.push_back(column.name);
  for (size_t m = 0; m < listed; ++m) layout.labels["method"].push_back(methods[m].name);
  layout.labels["noise"] = settings.texts("noise");
  for (const int count : fault_counts(settings, weights.shape()))
    layout.labels["faults"].push_back(std::to_string(count));
  for (const Target& target : targets) {
    layout.labels["target"].push_back(fmt::format("{}", target.value));
    for (const Condition condition : conditions) {
      layout.implied[fmt::format("the number of instances at {} faults and {} {}", condition.faults, target.name(),
                                 target.value)] = std::to_string(instances(condition, target));
    }
  }
  if (const auto limit = targets[0].max_false_alarms)
    layout.implied["the limit on false alarms"] = fmt::format("{}", *limit);
  layout.implied["the set of tiles"] = weights.describe();
  if (setup.pcm) layout.implied["the tile"] = setup.describe();
  layout.inputs = setup.inputs;
  if (!weights.file().empty()) layout.inputs.push_back(weights.file());
  return layout;
}

}  // namespace fewread
