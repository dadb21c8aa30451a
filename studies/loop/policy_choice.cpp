#include "studies/loop/policy_choice.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "studies/loop/controller.hpp"

namespace fewread::studies {
namespace {

Margin margin_of(const LoopPlan& plan) { return plan.margin.value_or(Margin{}); }

/// What keeps the best of the plan's policies from the margin, and what to change.
std::string why_no_policy(const LoopPlan& plan, const std::vector<ChipLife>& lives) {
  const Margin margin = margin_of(plan);
  std::optional<std::pair<WorstLoss, size_t>> best;
  for (size_t p = 0; p < plan.policies.size(); ++p) {
    if (plan.policies[p].method == kOracleMethod) continue;
    const WorstLoss own = worst_loss(plan, plan.policies[p], lives[p]);
    if (!best || own.loss.value < best->first.loss.value) best = {own, p};
  }
  if (!best) return "The oracle is no policy that a chip could run. Add one to --methods.";
  const auto& [worst, p] = *best;
  const Policy& policy = plan.policies[p];
  const ChipLife& life = lives[p];
  const std::string name = plan.scoring().name;
  if (std::isfinite(worst.loss.value) && !(worst.loss.low > margin.size)) {
    return fmt::format(
        "No policy is shown to keep the {} within {}, but {} samples on {} chip{} are too few to tell: the best loses "
        "{}, "
        "give or take {}. Give more samples or --chips.",
        name, margin.words(margin.size), life.programmed[0].size(), plan.chips, plan.chips == 1 ? "" : "s",
        margin.words(worst.loss.value), margin.words(worst.loss.high - worst.loss.value));
  }
  const double after = margin.of(ScoreLoss(plan.scoring(), life.programmed, life.after[worst.check])).value;
  const char* cure =
      "What is lost comes from drift, or from faults below --visible. Try other --corrections, the repair refresh, or "
      "a "
      "lower --visible.";
  if (policy.method == kNoMethod && share_left(life, worst.check) > 0 && !plan.setup.built.devices.law) {
    cure = "Nothing repairs the faults. Add a method.";
  } else if (std::ranges::any_of(life.records[worst.check],
                                 [](const CheckRecord& record) { return record.ran_out > 0; }) &&
             !policy.repairs.rebalance) {
    cure = policy.repairs.spares ? "The spares run out. Allow more."
                                 : "The patches run out. Allow more, or add rebalance.";
  } else if (worst.before_check && after <= std::max(margin.size, worst.loss.value / 2)) {
    cure = plan.lifetime() ? "The score falls between checks. Check more often."
                           : "The score falls with each wave, before any check can act. Check more often.";
  } else if (policy.method != kNoMethod && share_left(life, worst.check) > kMostShareLeft / 3) {
    cure = "The checks leave faults in place. Allow more reads, or other --repairs.";
  }
  return fmt::format("No policy keeps the {} within {}: the best loses {}. {}", name, margin.words(margin.size),
                     margin.words(worst.loss.value), cure);
}

std::string advice(const LoopPlan& plan, const Policy& policy) {
  std::vector<std::string> steps;
  if (policy.repairs.feedback) steps.emplace_back("program with feedback");
  if (policy.watches()) steps.emplace_back("find faults with watch");
  if (policy.decoder != nullptr && policy.method == "full-readout") steps.emplace_back("read each tile in full");
  if (policy.decoder != nullptr && policy.method != "full-readout") {
    steps.push_back(fmt::format("find faults with {} in up to {} reads a tile{}", policy.method,
                                policy.reads > 0 ? policy.reads : kUsualReads,
                                policy.spends_by_harm ? ", shared out by harm" : ""));
  }
  if (policy.repairs.name() != "none") {
    steps.push_back(
        fmt::format("repair by {}{}", policy.repairs.name(),
                    policy.repairs.patch ? fmt::format(" with {} patches a tile", policy.repairs.patches) : ""));
  }
  if (policy.correction != nullptr) steps.push_back("correct drift with " + policy.correction->name);
  if (steps.empty()) return "Recommendation: the chip needs no checks.";
  const bool checks = !policy.light() || policy.watches();
  return fmt::format("Recommendation: {}{}.",
                     plan.lifetime() && checks ? fmt::format("check every {}; ", format_duration(policy.interval)) : "",
                     join(steps, "; "));
}

}  // namespace

WorstLoss worst_loss(const LoopPlan& plan, const Policy& policy, const ChipLife& life) {
  std::optional<WorstLoss> worst;
  // Any policy may be recommended, so they share the 5% chance that an upper bound fails.
  const auto candidates =
      std::ranges::count_if(plan.policies, [](const Policy& own) { return own.method != kOracleMethod; });
  const double confidence = 1 - 2 * 0.05 / static_cast<double>(std::max<std::ptrdiff_t>(2, candidates));
  // A score that is no number is the worst of all.
  const auto rank = [](const Estimate& loss) {
    return std::isnan(loss.value) ? INFINITY : std::isnan(loss.high) ? loss.value : loss.high;
  };
  for (int check = 0; check < std::ssize(life.records); ++check) {
    for (const bool before : {false, true}) {
      const ChipScores& scores = before ? life.before[check] : life.after[check];
      if (scores.empty() || (before && check == 0 && policy.correction != nullptr && life.records.size() > 1)) continue;
      const Estimate loss = margin_of(plan).of(ScoreLoss(plan.scoring(), life.programmed, scores, confidence));
      if (!worst || rank(loss) > rank(worst->loss)) worst = {loss, check, before};
    }
  }
  return worst.value_or(WorstLoss{{NAN, NAN, NAN}});
}

void LifeCost::add(const std::vector<CheckRecord>& row) {
  const auto tiles = static_cast<double>(row.size());
  for (const CheckRecord& record : row) {
    const double share = record.checks / tiles;
    reads += record.reads * share;
    phases.forward += (record.phases - record.transposed_phases) * share;
    phases.transposed += record.transposed_phases * share;
    writes += record.writes * share;
    operations += record.operations * share;
    setup_reads += record.setup_reads / tiles;
    setup_writes += record.setup_writes / tiles;
    setup_operations += record.setup_operations / tiles;
  }
}

double LifeCost::chip_joules(const chip::Costs& costs) const {
  return costs
      .of({phases.forward + setup_reads, phases.transposed}, 0, writes + setup_writes, operations + setup_operations)
      .chip_joules;
}

LifeCost::LifeCost(const LoopPlan& plan, const ChipLife& life) {
  const double tiles = plan.all_tiles();
  const chip::Costs& costs = plan.setup.built.costs;
  for (const std::vector<CheckRecord>& row : life.records) add(row);
  price[0] = costs.in_phases(phases, writes, operations);
  price[2] = costs.in_phases({setup_reads}, setup_writes, setup_operations);
  for (const CheckRecord& record : life.records.back())
    price[1] += (record.spares_left + record.spares_used + record.patches) / tiles;
}

void recommend(const LoopPlan& plan, const std::vector<ChipLife>& lives, StudyResult& result) {
  const Margin margin = margin_of(plan);
  std::vector<WorstLoss> losses;
  std::vector<LifeCost> costs;
  std::optional<size_t> best;
  for (size_t p = 0; p < lives.size(); ++p) {
    losses.push_back(worst_loss(plan, plan.policies[p], lives[p]));
    costs.emplace_back(plan, lives[p]);
    const bool serves = losses[p].within(margin) && plan.policies[p].method != kOracleMethod;
    if (serves && (!best || costs[p].price < costs[*best].price)) best = p;
  }
  Table& policies = result.extras[kPolicyTable] =
      Table(joined<Column>({{{"method", ColumnType::Text}},
                            policy_columns(),
                            {{"worst_loss", ColumnType::Real, "in the margin's unit: points, or a share", 3},
                             {"meets_margin", ColumnType::Boolean, "worst_loss_high is within it"},
                             {"lifetime_reads", ColumnType::Real, "of a tile", 0},
                             {"cheapest", ColumnType::Boolean}},
                            chip::CheckCost::columns(),
                            {{"lifetime_phases", ColumnType::Real, "of a tile", 0},
                             {"lifetime_writes", ColumnType::Real, "of a tile's devices", 0},
                             {"worst_loss_high", ColumnType::Real,
                              "its upper bound. Those of all policies hold together with 95% confidence", 3}},
                            repair_columns()}));
  for (size_t p = 0; p < lives.size(); ++p) {
    const Policy& policy = plan.policies[p];
    const double checks = plan.checks(policy);
    const auto [forward, transposed] = costs[p].phases;
    policies.add_row(joined<Entry>({{policy.method},
                                    policy.entries(),
                                    {losses[p].loss.value, losses[p].within(margin), costs[p].reads, best == p},
                                    plan.setup.built.costs
                                        .of({forward / checks, transposed / checks}, policy.interval,
                                            costs[p].writes / checks, costs[p].operations / checks)
                                        .entries(),
                                    {forward + transposed, costs[p].writes, losses[p].loss.high},
                                    policy.repair_entries()}));
  }
  Table& sentences = result.extras[kRecommendation] = Table::of_text({"sentence"});
  sentences.add_row({best ? advice(plan, plan.policies[*best]) : why_no_policy(plan, lives)});
  if (!best) return;
  sentences.add_row({fmt::format(
      "The {} then stays within {} of the fault-free chip's: at its worst it loses {}, and with 95% confidence at most "
      "{}. Over its life a tile takes {:.0f} reads and {:.0f} writes of a device.",
      plan.scoring().name, margin.words(margin.size), margin.words(losses[*best].loss.value),
      margin.words(losses[*best].loss.high), costs[*best].reads, costs[*best].writes)});
}

std::vector<std::string> cheapest_by_interval(const LoopPlan& plan, const std::vector<ChipLife>& lives) {
  std::map<double, std::map<double, std::string>> by_interval;  // the methods that keep up, by their price
  std::set<std::string> methods;
  for (size_t p = 0; p < lives.size(); ++p) {
    const Policy& policy = plan.policies[p];
    if (policy.decoder == nullptr && !policy.watches()) continue;
    methods.insert(policy.method);
    auto& prices = by_interval[policy.interval];
    const auto sum = [&](double CheckRecord::* field) { return mean(each<double>(lives[p].records.back(), field)); };
    if (sum(&CheckRecord::found_so_far) >= (1 - kMostShareLeft) * sum(&CheckRecord::faults_so_far))
      prices.emplace(LifeCost(plan, lives[p]).price[0], policy.method);
  }
  if (methods.size() < 2 || !plan.lifetime()) return {};
  std::vector<std::string> parts;
  for (const auto& [interval, prices] : by_interval)
    parts.push_back(
        fmt::format("{} every {}", prices.empty() ? "none" : prices.begin()->second, format_duration(interval)));
  return {"With the controller counted, the cheapest method that finds two thirds of the faults is: " +
          join(parts, ", ") + "."};
}

double share_left(const ChipLife& life, int check) {
  double left = 0;
  double came = 0;
  for (const CheckRecord& record : life.records[check]) left += record.faults_left;
  for (int earlier = 0; earlier <= check; ++earlier) {
    for (const CheckRecord& record : life.records[earlier])
      came += record.new_faults * record.checks + record.setup_faults;
  }
  return came > 0 ? left / came : NAN;
}

}  // namespace fewread::studies
