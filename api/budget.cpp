#include <algorithm>
#include <cmath>

#include "api/study_verb.hpp"
#include "core/quantities.hpp"
#include "studies/budget/study.hpp"

namespace fewread::api {
namespace {

constexpr double kUsualF1 = 0.9;
constexpr double kUsualFalseAlarms = 0.1;
constexpr int kUsualFaults = 16;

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
  return own + options_named(life_options(), {"rates-per"}) + tile_options() + amended(cost_options(), "tiles", "1");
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
  studies::TileSetup setup = read_setup(settings, {.prices_checks = true});
  setup.built.costs = read_costs(settings, settings.count("tiles"));
  const studies::WeightSource weights = read_weights(settings, setup);
  const std::vector<int> faults = fault_counts(settings, setup.built, weights.shape());
  setup.require_room(std::ranges::max(faults), weights.shape());
  if (setup.built.age == 0) settings.refuse_idle({"one-age"}, "at --age 0");
  return {{weights, setup, read_methods(settings, offered, setup), faults, settings.numbers("noise")},
          targets_of(settings),
          settings.count("max-instances"),
          settings.flag("one-age"),
          settings.number_if("check-interval").value_or(0)};
}

}  // namespace

Verb budget_verb(const std::vector<Method>& methods) {
  Verb verb = study_verb(
      {.summary = "Find the fewest reads that meet a target, and what they cost a chip",
       .description =
           "For each method, chooses the design with the fewest phases that meets an F1 or a limit on escapes with a "
           "margin, then tests it by a confidence bound on fresh instances. A tile escapes when a visible "
           "fault on it is missed. Full readout and the paper's sufficient condition are set beside each "
           "answer. Lists of faults, densities, noise levels and targets sweep.",
       .examples = {"fewread budget --faults 16 --noise 2% --max-escape 0.05",
                    "fewread budget --chip isaac --methods bayes",
                    "fewread budget --methods bayes --density 0.01%,0.03%,0.1% --target-f1 0.95 --out sweep",
                    "fewread budget --forward-only --tiles 4000 --read-time 100ns --read-energy 2nJ "
                    "--signed-phases 2 --check-interval 1s"},
       .study = study_of(
           "budget", budget_options(methods),
           [methods](const Settings& settings) { return read_budget(settings, methods); }, studies::run_budget,
           studies::budget_view())});
  verb.study.upgrade = [](Settings& settings, const TextMap& registered) {
    if (!registered.contains("one-age") && settings.number("age") > 0) settings.set("one-age", "true", "the ledger");
  };
  return verb;
}

}  // namespace fewread::api
