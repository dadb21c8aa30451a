#include <algorithm>
#include <cmath>

#include "api/read_loop.hpp"
#include "api/read_network.hpp"
#include "api/study_verb.hpp"
#include "core/quantities.hpp"
#include "studies/budget/study.hpp"
#include "studies/loop/sizing.hpp"

namespace fewread::api {
namespace {

constexpr double kUsualF1 = 0.9;
constexpr double kUsualFalseAlarms = 0.1;
constexpr int kUsualFaults = 16;

/// What a budget for a score takes from the loop.
Options margin_options(const std::vector<Method>& offered) {
  Options all =
      options_named(loop_options(offered),
                    {"margin", "fault-rate", "fault-rate-spread", "years", "initial-density", "repairs", "patches",
                     "programming", "corrections", "correction-reads", "reads", "spending", "chips", "images"});
  for (Option& option : all) option.help = option.name == "margin" ? "" : "with --margin: " + option.help;
  all = amended(all, "margin", "",
                "in place of a target: find the cheapest reads, interval and repair that keep the "
                "network's score within this of the fault-free chip's");
  all = amended(all, "repairs", "patch,partner+patch+rebalance,partner+patch+rebalance+refresh",
                "with --margin: the repairs to choose from, the plainest first");
  all = amended(all, "reads", "4,8,16,32", "with --margin: the limits on a check's reads to choose from");
  all = amended(all, "spending", "harm");
  all = amended(all, "fault-rate", "",
                "the share of cells that stick in a year. Without --margin, it turns each number of faults into an "
                "interval between checks");
  return amended(all, "corrections", "",
                 "with --margin: drift corrections; cells that drift have subspace unless this is given");
}

Options budget_options(const std::vector<Method>& offered) {
  using namespace option;
  Option methods = methods_option(offered).by_default("omp-tuned,bayes,adaptive,full-readout");
  for (const Method& method : offered) {
    if (method.names_rows) std::erase(methods.choices, method.name);
  }
  Option faults = faults_option().listed();
  faults.help += fmt::format(" (default: {})", kUsualFaults);
  const Options own{
      methods,
      faults,
      fraction("density", "stuck cells as a share of a tile's cells, in place of --faults").listed(),
      noise_option().listed(),
      fraction("target-f1", "the mean F1 to reach (default: 0.9, unless --max-escape is given)").shown_as("F").listed(),
      fraction("max-escape", "the largest share of tiles on which a visible fault may be missed")
          .shown_as("P")
          .listed(),
      number("max-false-alarms",
             "the most false alarms on a tile, in the mean (default: 0.1 with --max-escape, else no limit)"),
      integer("max-instances", "the most fault draws for one design; a target takes as many as it needs, up to this", 2,
              studies::kMostTrials)
          .by_default("100000"),
      flag("one-age", "size for --age alone, and not for the worst age up to it").by_default("false"),
      weights_option()};
  return own + options_named(life_options(), {"rates-per"}) + tile_options() + amended(cost_options(), "tiles", "1") +
         model_options() + margin_options(offered);
}

std::vector<int> fault_counts(const Settings& settings, const chip::Chip& chip, Shape shape) {
  if (!settings.has("density")) settings.refuse_idle({"rates-per"}, "without --density");
  if (!settings.has("density")) return settings.has("faults") ? settings.counts("faults") : std::vector{kUsualFaults};
  if (settings.changed("faults"))
    settings.reject("density", "--faults also sets the number of faults. Give one of them.");
  std::vector<int> counts;
  for (const double density : settings.numbers("density")) {
    const auto count =
        static_cast<int>(std::lround(share_of_cells(settings, chip, density) * static_cast<double>(shape.cells())));
    if (count == 0 && density > 0) {
      settings.reject("density", "{} of {} cells rounds to no fault. Use --faults 1 for the tiles that have one.",
                      format_percent(density), shape.cells());
    }
    if (std::ranges::find(counts, count) == counts.end()) counts.push_back(count);
  }
  return counts;
}

std::vector<studies::Target> targets_of(const Settings& settings) {
  if (settings.has("max-escape") && settings.has("target-f1"))
    settings.reject("max-escape", "--target-f1 also sets the target. Give one of them.");
  studies::Target target{.kind =
                             settings.has("max-escape") ? studies::Target::Kind::Escape : studies::Target::Kind::F1};
  if (target.kind == studies::Target::Kind::Escape) target.max_false_alarms = kUsualFalseAlarms;
  if (settings.has("max-false-alarms")) target.max_false_alarms = settings.number("max-false-alarms");
  if (target.max_false_alarms == 0.0)
    settings.reject("max-false-alarms", "no number of instances can show a rate of 0. Give a limit such as 0.01.");

  std::vector<studies::Target> targets;
  for (const double value : settings.has(target.name()) ? settings.numbers(target.name()) : std::vector{kUsualF1}) {
    if (value <= 0 || value >= 1)
      settings.reject(target.name(), "a confidence bound cannot test {}. Give a value between 0 and 1.", value);
    target.value = value;
    targets.push_back(target);
  }
  return targets;
}

studies::BudgetPlan read_budget(const Settings& settings, const std::vector<Method>& offered) {
  settings.refuse_idle(each<std::string>(options_without(margin_options(offered), {"fault-rate"}), &Option::name),
                       "without --margin");
  studies::TileSetup setup = read_setup(settings, {.prices_checks = true});
  const studies::WeightSource weights = read_weights(settings, setup);
  if (weights.network() == nullptr) settings.refuse_idle({"data"}, "without --model or --margin");
  const bool counted = weights.network() != nullptr && !settings.changed("tiles");
  setup.built.costs =
      read_costs(settings, counted ? static_cast<int>(studies::count_tiles(*weights.network(), weights.shape()))
                                   : settings.count("tiles"));
  const std::vector<int> faults = fault_counts(settings, setup.built, weights.shape());
  setup.require_room(std::ranges::max(faults), weights.shape());
  if (setup.built.age == 0) settings.refuse_idle({"one-age"}, "at --age 0");
  return {{weights, setup, read_methods(settings, offered, setup), faults, settings.numbers("noise")},
          targets_of(settings),
          settings.count("max-instances"),
          settings.flag("one-age"),
          settings.number_if("check-interval").value_or(0),
          share_of_cells(settings, setup.built, settings.number_if("fault-rate").value_or(0)) *
              static_cast<double>(weights.shape().cells()) / kSecondsPerYear};
}

/// The loop whose policies a budget for a score starts from: those with the last of each list that it searches.
Settings loop_settings(const Settings& settings, const std::vector<Method>& offered) {
  Settings loop(loop_options(offered));
  for (const Option& option : loop.options()) {
    const std::string& name = option.name;
    if (!settings.declares(name) || !settings.stated(name) ||
        ((name == "tiles" || name == "methods") && !settings.changed(name)))
      continue;
    settings.changed(name) ? loop.set(name, settings.text(name), settings.origin(name))
                           : loop.set_default(name, settings.text(name), settings.origin(name));
  }
  loop.set("margin", settings.text("margin"), settings.origin("margin"));
  if (!settings.changed("methods")) loop.set("methods", "bayes");
  loop.set("spending", settings.text("spending"));
  loop.set("repairs", settings.texts("repairs").back(), settings.origin("repairs"));
  loop.set("reads", settings.texts("reads").back());
  loop.set_default("accuracy-every", std::to_string(studies::LoopPlan::kMostChecks));
  if (settings.text("cell") != "ideal" && !settings.changed("corrections")) loop.set("corrections", "subspace");
  if (loop.has("fault-rate")) {
    settings.refuse_idle({"faults", "density"}, "with --fault-rate");
    return loop;
  }
  const Shape tile = settings.has("tile") ? settings.shape("tile") : nn::kDefaultTile;
  if (settings.texts("faults").size() > 1 || settings.texts("density").size() > 1)
    settings.reject("margin", "it sizes for one number of faults. Give one, or --fault-rate.");
  const double faults = settings.number_if("faults").value_or(kUsualFaults);
  loop.set("waves", settings.has("density") ? settings.text("density")
                                            : fmt::format("{}", faults / static_cast<double>(tile.cells())));
  return loop;
}

studies::SizingPlan read_sizing(const Settings& settings, const std::vector<Method>& offered) {
  settings.refuse_idle({"target-f1", "max-escape", "max-false-alarms", "max-instances", "one-age"}, "with --margin");
  if (settings.texts("noise").size() > 1) settings.reject("noise", "a policy cannot choose its noise. Give one value.");
  studies::SizingPlan plan{.loop = read_loop(loop_settings(settings, offered), offered),
                           .reads = settings.counts("reads")};
  std::ranges::sort(plan.reads);
  for (const std::string& text : settings.texts("repairs")) {
    repair::Repairs repairs = repair::Repairs::parse(text);
    if (repairs.spares) settings.reject("repairs", "a budget does not size spares. Use 'fewread loop' for those.");
    repairs.patches = repairs.patch ? settings.counts("patches").back() : 0;
    if (!repairs.refresh || plan.loop.setup.built.devices.law || settings.changed("repairs"))
      plan.repairs.push_back(repairs);
  }
  if (settings.texts("patches").size() > 1) settings.reject("patches", "it is a limit of the chip. Give one value.");
  if (settings.has("check-interval") || !plan.loop.lifetime()) {
    plan.intervals = {plan.loop.policies[0].interval};
    return plan;
  }
  // At least two checks, so that a correction is seen at work.
  for (const double checks : {2.0, 4.0, 12.0, 365.0 / 7})
    plan.intervals.push_back(plan.loop.arrivals.lifetime_seconds / checks);
  return plan;
}

/// One study with two plans.
studies::Study budget_study(const std::vector<Method>& methods) {
  studies::Study study = study_of(
      "budget", budget_options(methods), [methods](const Settings& settings) { return read_budget(settings, methods); },
      studies::run_budget, studies::budget_view());
  const studies::Study for_score =
      study_of("budget", {}, [methods](const Settings& settings) { return read_sizing(settings, methods); },
               studies::run_sizing, {});
  study.plan = [for_score, for_target = study.plan](const Settings& settings) {
    return (settings.has("margin") ? for_score.plan : for_target)(settings);
  };
  study.run = [for_score, for_target = study.run](const Settings& settings, std::uint64_t seed,
                                                  studies::Executor& executor) {
    return (settings.has("margin") ? for_score.run : for_target)(settings, seed, executor);
  };
  return study;
}

}  // namespace

Verb budget_verb(const std::vector<Method>& methods) {
  Verb verb = study_verb(
      {.summary = "Find the fewest reads that meet a target, and what they cost a chip",
       .description =
           "For each method, chooses the design with the fewest phases that meets an F1 or a limit on escapes with a "
           "margin, then tests it by a confidence bound on fresh instances. A tile escapes when a visible "
           "fault on it is missed. Full readout and the paper's sufficient condition are set beside each "
           "answer. Lists of faults, densities, noise levels and targets sweep. With --margin, the target is a "
           "network's own score over a chip's life.",
       .examples = {"fewread budget --faults 16 --noise 2% --max-escape 0.05",
                    "fewread budget --chip isaac --methods bayes",
                    "fewread budget --model my-model --task images --data images --chip hermes --margin 2",
                    "fewread budget --methods bayes --density 0.01%,0.03%,0.1% --target-f1 0.95 --out sweep",
                    "fewread budget --forward-only --tiles 4000 --read-time 100ns --check-interval 1s"},
       .study = budget_study(methods)});
  verb.study.upgrade = [](Settings& settings, const TextMap& registered) {
    if (!registered.contains("one-age") && settings.number("age") > 0) settings.set("one-age", "true", "the ledger");
  };
  return verb;
}

}  // namespace fewread::api
