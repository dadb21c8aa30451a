#include "studies/budget/study.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "decoders/baselines/sufficient_condition.hpp"
#include "decoders/probes.hpp"
#include "studies/budget/search.hpp"
#include "studies/network/deployed_network.hpp"
#include "studies/setup/controller_needs.hpp"

namespace fewread::studies {
namespace {

/// The sufficient condition's chance of failure, where the target gives none.
constexpr double kUsualFailure = 0.05;

/// The design served on the calibration tiles, and its test had too few instances to be likely to show that.
bool lacks_instances(const Budget& budget) {
  return !budget.met() && budget.calibrated && budget.bounds.undecided <= kMostUndecided &&
         budget.planned < budget.target.instances_needed(budget.batch.condition.faults);
}

/// `fewread probes` makes other probes than a design's unless it is told the family.
std::string command_for(const Budget& budget, Shape shape, const chip::Inputs& inputs) {
  const DesignedMethod& designed = budget.batch.designed;
  const Method& method = *designed.method;
  std::string flags = inputs.at_once > 0 ? fmt::format(" --inputs-at-once {}", inputs.at_once) : "";
  if (inputs.kind != chip::InputKind::Signed)
    flags += inputs.kind == chip::InputKind::Unsigned ? " --inputs unsigned" : " --inputs bit-serial";
  if (inputs.signed_phases.value_or(1) > 1 || (inputs.signed_phases && inputs.kind != chip::InputKind::Signed))
    flags += fmt::format(" --signed-phases {}", inputs.signed_phases.value_or(1));
  if (inputs.curvature != 0) flags += fmt::format(" --iv-curvature {}", inputs.curvature);
  if (method.adaptive || method.for_any_probes == nullptr)
    return fmt::format("fewread locate --reference FILE --hardware COMMAND --method {} --design '{}'{}", method.name,
                       designed.design, flags);
  const auto design = method.parse_design(designed.design);
  const int transposed = budget.outcomes.front().transposed_reads;
  return fmt::format("fewread probes --tile {}x{} --forward {}{} --family {}{} --out DIR", shape.rows, shape.cols,
                     design.count("reads") - transposed,
                     transposed > 0 ? fmt::format(" --transposed {}", transposed) : "", design.text("probes"), flags);
}

std::string why_missed(const BudgetPlan& plan, const Budget& budget, const Evaluation& own) {
  const Target& target = budget.target;
  if (budget.met()) return "";
  if (lacks_instances(budget)) {
    return fmt::format("showing this target takes about {:.6g} instances, and --max-instances is {}",
                       target.instances_needed(budget.batch.condition.faults), plan.max_instances);
  }
  if (target.reached(budget.bounds) && target.quiet_enough(budget.bounds)) {
    return fmt::format(
        "it is undecided on {:.3g}% of tiles, and a budget allows {:g}%; its reads would find {:.0f}% of the possible "
        "faults",
        100 * budget.bounds.undecided, 100 * kMostUndecided, 100 * own.mean_of("coverage"));
  }
  if (target.reached(budget.bounds)) {
    return fmt::format("it finds the faults, but with up to {:.3g} false alarms a tile, and --max-false-alarms is {:g}",
                       budget.bounds.false_alarms_high, target.max_false_alarms.value_or(NAN));
  }
  const bool by_escapes = target.kind == Target::Kind::Escape;
  if (const double dense = own.mean_of("not_sparse_rate"); dense > (by_escapes ? target.value : 1 - target.value) / 2)
    return fmt::format("the status is not-sparse on {:.3g}% of tiles: too much deviates for probing", 100 * dense);

  const char* verdict = budget.calibrated
                            ? "its design passed on the calibration tiles, but not on the evaluation tiles"
                            : "none of its designs reaches the target with a margin";
  if (!by_escapes && own.mean_of("precision") < own.mean_of("recall"))
    return fmt::format("{}; it raises {:.3g} false alarms a tile", verdict, own.mean_of("false_alarms"));
  const double missed = budget.profile.median_miss;
  if (std::isnan(missed)) return verdict;
  if (missed < budget.profile.smallest_deviation) {
    return fmt::format(
        "{}; the faults it misses are faint (median {:.2f} of the largest weight, and --visible is {:g})", verdict,
        missed, plan.setup.visible);
  }
  return fmt::format("{}; it misses large faults too (median {:.2f} of the largest weight)", verdict, missed);
}

double worst_tile_escape_rate(const Evaluation& own) {
  std::vector<std::vector<double>> by_tile(own.bank.size());
  for (size_t i = 0; i < own.outcomes.size(); ++i)
    by_tile[i % by_tile.size()].push_back(own.outcomes[i].score.escaped() ? 1 : 0);
  double worst = 0;
  for (const auto& escapes : by_tile) worst = std::max(worst, mean(escapes));
  return worst;
}

Both<double> phases_of(const Evaluation& own) {
  return {own.mean_of("phases") - own.mean_of("transposed_phases"), own.mean_of("transposed_phases")};
}

Both<double> reads_of_condition(const BudgetPlan& plan, const Budget& budget, std::uint64_t seed) {
  const auto reads = decoders::sufficient_reads(
      {.shape = plan.weights.shape(),
       .faults = budget.batch.condition.faults,
       .least_deviation = plan.setup.visible,
       .cell_noise = budget.batch.condition.noise,
       .output_noise = plan.setup.built.noise.output,
       .failure = budget.target.kind == Target::Kind::Escape ? budget.target.value : kUsualFailure,
       .forward_only = plan.setup.believed.forward_only},
      Stream(seed).child("sufficient condition"));
  return reads ? Both<double>{1.0 * reads->forward, 1.0 * reads->transposed} : Both<double>{NAN, NAN};
}

Both<double> phases_of_dense(Both<double> reads, const chip::Chip& chip, Shape shape) {
  for (const Direction d : kDirections)
    reads[d] *= static_cast<double>(chip.count_phases(d, random_signs(1, shape.inputs(d), Stream(0)), shape));
  return reads;
}

/// The summary's entries up to the costs.
std::vector<Entry> measured_entries(const chip::Costs& chip, const Budget& budget, const Evaluation& own) {
  return {budget.batch.designed.method->name,
          own.mean_of("reads"),
          own.mean_of("f1"),
          budget.bounds.escape_rate,
          budget.bounds.escape_high,
          budget.met(),
          budget.batch.condition.noise,
          budget.batch.condition.faults,
          budget.target.value,
          budget.target.name(),
          budget.batch.designed.design,
          std::ranges::max(own.sample("reads").values),
          own.mean_of("transposed_reads"),
          own.mean_of("calibration_reads"),
          budget.bounds.f1_low,
          own.mean_of("false_alarms"),
          budget.bounds.false_alarms_high,
          own.mean_of("not_sparse_rate"),
          worst_tile_escape_rate(own),
          budget.outcomes.size(),
          1 - budget.attempt.alpha,
          budget.profile.smallest_deviation,
          chip.on_any_tile(budget.bounds.escape_rate),
          chip.on_any_tile(budget.bounds.escape_high),
          chip.tiles * own.mean_of("false_alarms")};
}

/// How the design fared on each layer of a network.
void add_layers(const Budget& budget, const Evaluation& own, Table& layers) {
  if (layers.columns().empty()) {
    layers = Table({mean_column("method"),
                    mean_column("noise"),
                    mean_column("faults"),
                    {"target"},
                    {"layer", ColumnType::Text},
                    {"instances", ColumnType::Integer},
                    mean_column("reads"),
                    mean_column("f1"),
                    mean_column("escape_rate")});
  }
  const auto measures =
      each<Sample>(std::array{"reads", "f1", "escape_rate"}, [&](const char* name) { return own.sample(name); });
  for (int tile = 0; tile < own.bank.size(); ++tile) {
    const std::string& layer = own.bank.origin(tile).layer;
    if (tile > 0 && layer == own.bank.origin(tile - 1).layer) continue;
    std::vector<int> instances;
    for (int i = 0; i < std::ssize(own.outcomes); ++i) {
      if (own.bank.origin(i).layer == layer) instances.push_back(i);
    }
    std::vector<Entry> row{budget.batch.designed.method->name,
                           budget.batch.condition.noise,
                           budget.batch.condition.faults,
                           budget.target.value,
                           layer,
                           instances.size()};
    for (const Sample& measure : measures)
      row.emplace_back(mean(each<double>(instances, [&](int i) { return measure.values[i]; })));
    layers.add_row(row);
  }
}

/// Adds the rows of every method's answer to one condition and target.
void add_answers(const BudgetPlan& plan, std::span<const Budget> budgets, const TileBank& bank, std::uint64_t seed,
                 StudyResult& result) {
  const Budget& full =
      *std::ranges::find(budgets, kFullReadout, [](const Budget& one) { return one.batch.designed.method->name; });
  const Both<double> full_phases = phases_of(full.evaluation(bank));
  const Both<double> sufficient = reads_of_condition(plan, full, seed);
  const Both<double> sufficient_phases = phases_of_dense(sufficient, plan.setup.built, plan.weights.shape());
  const auto total = [](Both<double> counts) { return counts.forward + counts.transposed; };
  const auto needs_of = [&](const Budget& budget) {
    const double reads = budget.evaluation(bank).mean_of("reads");
    return &budget == &full ? ControllerNeeds(plan.setup, bank.shape(), 0, reads)
                            : ControllerNeeds(plan.setup, bank.shape(), reads, 0);
  };
  const double full_price = plan.setup.built.costs.in_phases(full_phases, 0, needs_of(full).operations);
  std::pair<double, std::string> cheapest{full.met() ? full_price : INFINITY, kFullReadout};

  for (const Budget& budget : budgets.first(plan.methods.size())) {
    const Evaluation own = budget.evaluation(bank);
    std::vector<Entry> row = measured_entries(plan.setup.built.costs, budget, own);
    const chip::Costs& costs = plan.setup.built.costs;
    const auto add_costs = [&](Both<double> phases, const ControllerNeeds& needs) {
      std::ranges::copy(costs.of(phases, plan.check_interval, 0, needs.operations).entries(), std::back_inserter(row));
    };
    const ControllerNeeds needs = needs_of(budget);
    add_costs(phases_of(own), needs);
    const double price = costs.in_phases(phases_of(own), 0, needs.operations);
    if (budget.met() && price < cheapest.first) cheapest = {price, budget.batch.designed.method->name};
    const bool saves = (budget.met() || lacks_instances(budget)) && price < full_price;
    row.insert(row.end(), {full.met() && !saves, full.met(), full.evaluation(bank).mean_of("reads")});
    add_costs(full_phases, needs_of(full));
    row.emplace_back(total(sufficient));
    add_costs(sufficient_phases, {plan.setup, bank.shape(), total(sufficient), 0});
    row.emplace_back(why_missed(plan, budget, own));
    for (const char* name : {"undecided_share", "coverage", "scored_share"}) row.emplace_back(own.mean_of(name));
    row.insert(row.end(), {budget.batch.condition.age.value_or(0),
                           command_for(budget, plan.weights.shape(), plan.setup.believed.inputs), own.mean_of("phases"),
                           own.mean_of("commissioning_reads"), total(full_phases), total(sufficient_phases),
                           needs.bytes, needs.operations, budget.draws});
    result.summary.add_row(row);
    if (plan.weights.network() != nullptr) add_layers(budget, own, result.extras[kLayerTable]);

    Table trials(instance_columns());
    own.add_rows(trials);
    double seconds = 0;
    for (size_t i = 0; i < trials.size(); ++i) {
      std::vector<Entry> trial = trials.row(i);
      trial.emplace_back(budget.target.value);
      result.instances.add_row(trial);
      seconds += budget.outcomes[i].decoder_seconds / static_cast<double>(trials.size());
    }
    result.timing.add_row({budget.batch.designed.method->name, budget.batch.condition.noise,
                           budget.batch.condition.faults, budget.target.value, seconds});
  }
  if (plan.faults_per_second == 0 || std::isinf(cheapest.first)) return;
  const Condition condition = full.batch.condition;
  result.notes.push_back(
      fmt::format("At this fault rate, {} faults come in {:.3g} days. With that interval, {} noise and a target of "
                  "{:g}, the cheapest "
                  "is {}.",
                  condition.faults, condition.faults / plan.faults_per_second / kSecondsPerDay,
                  format_percent(condition.noise), full.target.value, cheapest.second));
}

}  // namespace

StudyResult run_budget(const BudgetPlan& plan, std::uint64_t seed, Executor& executor) {
  const StudyLayout layout = plan.layout();
  StudyResult result{.summary = Table(layout.summary), .instances = Table(layout.instances)};
  Columns timing = result.summary.select(layout.keys).columns();
  timing.push_back({"decoder_seconds", ColumnType::Real, "the decoder's own time for a tile"});
  result.timing = Table(timing);

  const TileBank calibration(plan.weights, plan.setup, Split::Calibration, seed);
  const TileBank bank(plan.weights, plan.setup, Split::Evaluation, seed);
  const std::vector<Method> methods = plan.with_yardstick();
  const std::vector<Budget> budgets = find_budgets(plan, methods, calibration, bank, executor, result.extras);
  for (size_t first = 0; first < budgets.size(); first += methods.size())
    add_answers(plan, std::span(budgets).subspan(first, methods.size()), bank, seed, result);

  result.notes.insert(
      result.notes.end(),
      {fmt::format("Simulated on {}, {}; seed {}.", plan.weights.describe(), plan.setup.describe(), seed),
       "Designs were chosen on calibration instances. Each verdict rests on one-sided bounds from fresh ones, "
       "at 95% confidence.",
       "The bounds are for the mean over these tiles, with faults, probes and noise drawn anew. One tile may "
       "do worse.",
       "The sufficient condition is the paper's guarantee for OMP on an ideal tile whose faults are all "
       "visible."});
  if (const Network* network = plan.weights.network())
    result.extras[kNetworkTable] = layer_table(*network, plan.weights.shape());
  if (plan.ages().size() > 1) {
    std::vector<std::string> ages;
    for (const double age : plan.ages()) ages.push_back(format_duration(age));
    result.notes.push_back(fmt::format(
        "Each design had to serve at the ages {}, and its row is of the worst. --one-age sizes for the last alone.",
        join(ages, ", ")));
  }
  if (plan.setup.baseline == Baseline::Commissioned)
    result.notes.push_back(note_on_commissioning(budgets[0].outcomes[0]));
  if (const auto limit = plan.targets[0].max_false_alarms)
    result.notes.push_back(fmt::format("The limit on false alarms is {:g} a tile.", *limit));
  if (plan.setup.built.costs.tiles > 1) {
    result.notes.push_back(
        fmt::format("The chip has {} such tiles, each with this many faults, and they miss them independently.",
                    plan.setup.built.costs.tiles));
  }
  if (plan.setup.built.costs.seconds.forward > 0 || plan.setup.built.costs.joules.forward > 0)
    result.notes.emplace_back(
        plan.setup.built.costs.operation_seconds + plan.setup.built.costs.operation_joules > 0
            ? "Costs are for one check at the mean phases, with the least operations that each method needs and "
              "without calibration reads."
            : "Costs are for one check at the mean phases, without decoding or calibration reads.");
  return result;
}

}  // namespace fewread::studies
