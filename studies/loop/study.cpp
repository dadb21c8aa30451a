#include "studies/loop/study.hpp"

#include <algorithm>
#include <cmath>

#include "core/lists.hpp"
#include "core/quantities.hpp"
#include "core/statistics.hpp"
#include "studies/loop/policy_choice.hpp"
#include "studies/loop/spare_sizing.hpp"

namespace fewread::studies {
namespace {

std::vector<double> field_of(const std::vector<CheckRecord>& records, double CheckRecord::* field) {
  return each<double>(records, field);
}

Both<double> mean_phases(const std::vector<CheckRecord>& records) {
  const double transposed = mean(field_of(records, &CheckRecord::transposed_phases));
  return {mean(field_of(records, &CheckRecord::phases)) - transposed, transposed};
}

/// Nothing for a policy that leaves its faults in place, or that met none which it could see.
std::optional<SpareSizing> spares_until(const LoopPlan& plan, const Policy& policy, const ChipLife& life, int check) {
  if (!plan.max_exhaustion || !policy.repairs.spares) return std::nullopt;
  const int last = static_cast<int>(life.records.size()) - 1;
  std::vector<SpareUse> used;
  double arrived = 0;
  for (int tile = 0; tile < plan.all_tiles(); ++tile) {
    double remaps = 0;
    double false_remaps = 0;
    for (int c = 0; c <= last; ++c) {
      arrived += life.records[c][tile].arrived;
      if (c > check) continue;
      remaps += life.records[c][tile].remaps * life.records[c][tile].checks;
      false_remaps += life.records[c][tile].false_remaps * life.records[c][tile].checks;
    }
    const CheckRecord& record = life.records[check][tile];
    const double since = record.spares_used - life.records[0][tile].setup_spares;
    const double by_rate = remaps > 0 ? since * (1 - false_remaps / remaps) : 0;
    used.push_back({record.spares_used - by_rate, by_rate, record.rate});
  }
  const double left = share_left(life, last);
  if (left > kMostShareLeft || (std::isnan(left) && arrived > 0)) return std::nullopt;
  return size_spares(used, plan.arrivals.rate_spread, plan.setup.built.costs.tiles, *plan.max_exhaustion);
}

/// The weights' distance from their targets over the targets' norm; NaN where that was not taken.
double weight_error(const std::vector<CheckRecord>& records) {
  const double size = mean(field_of(records, &CheckRecord::weight_squares));
  return size > 0 ? std::sqrt(mean(field_of(records, &CheckRecord::error_squares)) / size) : NAN;
}

/// In checks, of the faults that were found up to this check.
double median_wait(const ChipLife& life, int check) {
  std::vector<double> waits;
  for (const std::vector<FaultFate>& of_tile : life.fates) {
    for (const FaultFate& fate : of_tile) {
      if (fate.found_at_check <= check) waits.push_back(fate.found_at_check - fate.check + 1);
    }
  }
  return waits.empty() ? NAN : median(std::move(waits));
}

Table fault_table(const LoopPlan& plan, const std::vector<ChipLife>& lives) {
  Table table(
      joined<Column>({{{"method", ColumnType::Text}},
                      policy_columns(),
                      repair_columns(),
                      {{"tile_number", ColumnType::Integer},
                       {"first_check", ColumnType::Integer, "the first after the cell stuck"},
                       {"deviation", ColumnType::Real, "then, as a share of the largest weight"},
                       {"stuck_high", ColumnType::Boolean},
                       {"checks_to_find", ColumnType::Integer, "1 for that first check; none if it was never found"},
                       {"found_deviation", ColumnType::Real, "as it was first reported"},
                       {"repair_seconds", ColumnType::Real, "from sticking to repair"}}}));
  for (size_t p = 0; p < lives.size(); ++p) {
    const Policy& policy = plan.policies[p];
    for (size_t tile = 0; tile < lives[p].fates.size(); ++tile) {
      for (const FaultFate& fate : lives[p].fates[tile]) {
        table.add_row(
            joined<Entry>({{policy.method},
                           policy.entries(),
                           policy.repair_entries(),
                           {tile, fate.check, fate.deviation, fate.stuck_high, fate.found_at_check - fate.check + 1,
                            fate.found_deviation, fate.repaired_at - fate.time}}));
      }
    }
  }
  return table;
}

void add_samples(const LoopPlan& plan, const Policy& policy, const ChipLife& life, int c, Table& instances) {
  const bool accuracy = plan.scoring().is_accuracy();
  for (size_t chip = 0; chip < life.after[c].size(); ++chip) {
    const Scores& scores = life.after[c][chip];
    for (size_t s = 0; s < scores.size(); ++s) {
      instances.add_row(joined<Entry>({{policy.method, plan.last_check(policy, c + 1)},
                                       policy.entries(),
                                       {chip * scores.size() + s, s, accuracy ? scores[s] : NAN,
                                        accuracy ? life.programmed[chip][s] - scores[s] : NAN},
                                       policy.repair_entries(),
                                       {chip, scores[s]}}));
    }
  }
}

void add_check(const LoopPlan& plan, const Policy& policy, const ChipLife& life, const ChipScores& digital, int c,
               const std::optional<SpareSizing>& stock, const LifeCost& so_far, StudyResult& result) {
  const int check = plan.last_check(policy, c + 1);
  const double seconds = plan.lifetime() ? plan.elapsed(policy, check) : NAN;
  const auto usual = [&](double CheckRecord::* field) { return mean(field_of(life.records[c], field)); };
  const ScoreKind scoring = plan.scoring();
  const ScoreLoss loss(scoring, life.programmed, life.after[c]);
  const ScoreLoss from_digital(scoring, digital, life.after[c]);
  const auto as_accuracy = [&](double value) { return scoring.is_accuracy() ? value : NAN; };
  const auto over_chips = [&](double bound) { return plan.chips > 1 ? bound : NAN; };
  add_samples(plan, policy, life, c, result.instances);

  const std::optional<SpareSizing> sizing = spares_until(plan, policy, life, c);
  const double reads = usual(&CheckRecord::reads);
  const double arrived = usual(&CheckRecord::new_faults);
  const chip::CheckCost cost = plan.setup.built.costs.of(mean_phases(life.records[c]), policy.interval,
                                                         usual(&CheckRecord::writes), usual(&CheckRecord::operations));
  // When the spares are being sized, what is left is reckoned from the answer.
  double left = usual(&CheckRecord::spares_left);
  if (std::isinf(left)) left = (stock ? stock->spares : NAN) - usual(&CheckRecord::spares_used);
  result.summary.add_row(joined<Entry>(
      {{policy.method, check},
       {as_accuracy(score_of(scoring, life.after[c])), reads, usual(&CheckRecord::full_readout_reads),
        arrived > 0 ? usual(&CheckRecord::new_faults_found) / arrived : 1, usual(&CheckRecord::false_remaps), left},
       policy.entries(),
       {plan.setup.built.age + plan.elapsed(policy, check), as_accuracy(loss.points.value),
        as_accuracy(loss.points.high), as_accuracy(score_of(scoring, life.before[c])),
        reads / usual(&CheckRecord::full_readout_reads),
        std::ranges::max(field_of(life.records[c], &CheckRecord::max_reads)), usual(&CheckRecord::confirmation_reads),
        usual(&CheckRecord::fallback_reads), usual(&CheckRecord::correction_reads), usual(&CheckRecord::setup_reads),
        arrived, usual(&CheckRecord::faults_left), usual(&CheckRecord::spares_used), usual(&CheckRecord::ran_out),
        sizing ? sizing->spares : NAN, sizing && sizing->extrapolated},
       cost.entries(),
       {usual(&CheckRecord::undecided), usual(&CheckRecord::arrived) > 0 ? arrived / usual(&CheckRecord::arrived) : 1,
        kSpareKinds.at(static_cast<size_t>(plan.spare_kind)), usual(&CheckRecord::phases),
        usual(&CheckRecord::full_readout_phases)},
       policy.repair_entries(),
       {score_of(scoring, life.after[c]),
        score_of(scoring, life.before[c]),
        score_of(scoring, life.programmed),
        score_of(scoring, digital),
        loss.points.value,
        over_chips(loss.points.low),
        over_chips(loss.points.high),
        loss.share.value,
        over_chips(loss.share.high),
        from_digital.points.value,
        over_chips(from_digital.points.high),
        scoring.name,
        weight_error(life.records[c]),
        usual(&CheckRecord::repair_reads),
        usual(&CheckRecord::writes),
        usual(&CheckRecord::setup_writes),
        usual(&CheckRecord::patches),
        usual(&CheckRecord::repair_bytes),
        usual(&CheckRecord::multiplications) / usual(&CheckRecord::cells),
        usual(&CheckRecord::checks),
        usual(&CheckRecord::reports),
        usual(&CheckRecord::false_reports),
        usual(&CheckRecord::found_so_far) / usual(&CheckRecord::faults_so_far),
        median_wait(life, check),
        plan.lifetime() ? usual(&CheckRecord::seconds_to_repair) / usual(&CheckRecord::repaired_so_far) : NAN,
        usual(&CheckRecord::seconds_live) / seconds,
        usual(&CheckRecord::controller_bytes),
        usual(&CheckRecord::operations),
        usual(&CheckRecord::setup_operations),
        usual(&CheckRecord::fetched_bytes),
        so_far.chip_joules(plan.setup.built.costs) / seconds}}));
}

/// Each tile's spares used against time, in years or in waves.
Table wear_table(const LoopPlan& plan, const Policy& policy, const ChipLife& life) {
  Table table({{"unit", ColumnType::Integer, "the tile"},
               {"time", ColumnType::Real, plan.lifetime() ? "years" : "waves"},
               {"wear", ColumnType::Integer, "spares used"}});
  for (int tile = 0; tile < plan.all_tiles(); ++tile) {
    table.add_row({tile, 0, life.records[0][tile].setup_spares});
    for (size_t c = 0; c < life.records.size(); ++c) {
      table.add_row(
          {tile,
           plan.last_check(policy, static_cast<int>(c) + 1) * (plan.lifetime() ? policy.interval / kSecondsPerYear : 1),
           life.records[c][tile].spares_used});
    }
  }
  return table;
}

/// Each layer's tiles over their whole life, under each policy.
Table by_layer(const LoopPlan& plan, const std::vector<ChipLife>& lives) {
  Table table(joined<Column>({{{"method", ColumnType::Text}},
                              policy_columns(),
                              repair_columns(),
                              {{"layer", ColumnType::Text},
                               {"tiles", ColumnType::Integer},
                               {"reads", ColumnType::Real, "of a tile at a check", 1},
                               {"recall", ColumnType::Real, "of the visible faults, at their first check", 3},
                               {"faults_left", ColumnType::Real, "on a tile, after the last check", 1},
                               {"writes", ColumnType::Real, "of a tile at a check", 1},
                               {"patches_used", ColumnType::Real, "on a tile, after the last check", 1},
                               {"weight_error", ColumnType::Real, "after the last check", 3}}}));
  for (size_t p = 0; p < lives.size(); ++p) {
    std::map<int, std::pair<std::vector<CheckRecord>, std::vector<CheckRecord>>> layers;  // all checks, and the last
    for (int tile = 0; tile < plan.all_tiles(); ++tile) {
      auto& [all, last] = layers[plan.network->tiles()[tile % plan.simulated_tiles].placement.layer];
      for (const std::vector<CheckRecord>& records : lives[p].records) all.push_back(records[tile]);
      last.push_back(all.back());
    }
    for (const auto& [layer, records] : layers) {
      const auto& [all, last] = records;
      const double arrived = mean(field_of(all, &CheckRecord::new_faults));
      table.add_row(
          joined<Entry>({{plan.policies[p].method},
                         plan.policies[p].entries(),
                         plan.policies[p].repair_entries(),
                         {plan.network->network().layers[layer].name, last.size() / plan.chips,
                          mean(field_of(all, &CheckRecord::reads)),
                          arrived > 0 ? mean(field_of(all, &CheckRecord::new_faults_found)) / arrived : 1,
                          mean(field_of(last, &CheckRecord::faults_left)), mean(field_of(all, &CheckRecord::writes)),
                          mean(field_of(last, &CheckRecord::patches)), weight_error(last)}}));
    }
  }
  return table;
}

void add_notes(const LoopPlan& plan, const ChipLife& first, const ChipScores& digital, std::uint64_t seed,
               std::vector<std::string>& notes) {
  const std::string tiles = plan.weights ? fmt::format("{} of {} tiles ({})", plan.simulated_tiles,
                                                       plan.setup.built.costs.tiles, plan.weights->describe())
                                         : fmt::format("the network's {} tiles", plan.simulated_tiles);
  notes.push_back(fmt::format("Simulated on {}{}, {}; seed {}. Counts are means over tiles, for one check.",
                              plan.chips > 1 ? fmt::format("{} chips of ", plan.chips) : "", tiles,
                              plan.describe_tile(), seed));
  if (!digital.empty()) {
    const ScoreKind scoring = plan.scoring();
    notes.push_back(fmt::format(
        "The {} is in weight space on {} sample{}, with no retraining. It is {:.4g} with the exact weights, and {:.4g} "
        "on a new chip without faults{}.",
        scoring.name, digital[0].size(), digital[0].size() == 1 ? "" : "s", score_of(scoring, digital),
        score_of(scoring, first.programmed), plan.policies[0].repairs.feedback ? ", programmed with feedback" : ""));
    if (digital[0].size() == 1)
      notes.emplace_back(
          "The score is one number, so intervals cover the chips and not the samples. Return one for each sample.");
  } else if (plan.network && plan.network->network().built_in) {
    notes.emplace_back("Give --data for the accuracy.");
  }
  if (plan.network && !plan.network->network().calibrated &&
      std::ranges::any_of(plan.policies,
                          [](const Policy& policy) { return policy.repairs.rebalance || policy.repairs.feedback; }))
    notes.emplace_back("The tiles' inputs are unknown, so rebalance and feedback can cancel only their common part.");
  if (std::ranges::count(plan.policies, kOracleMethod, &Policy::method) > 0)
    notes.emplace_back("The oracle is told every visible fault.");
}

}  // namespace

StudyResult run_loop(const LoopPlan& plan, std::uint64_t seed, Executor& executor) {
  const StudyLayout layout = plan.layout();
  Yardsticks yardsticks;
  const std::vector<ChipLife> lives = run_lives(plan, seed, executor, yardsticks);
  StudyResult result{.summary = Table(layout.summary), .instances = Table(layout.instances)};
  for (size_t p = 0; p < plan.policies.size(); ++p) {
    const Policy& policy = plan.policies[p];
    const int checks = plan.rows(policy);
    const std::optional<SpareSizing> stock = spares_until(plan, policy, lives[p], checks - 1);
    LifeCost so_far;
    for (int c = 0; c < checks; ++c) {
      so_far.add(lives[p].records[c]);
      add_check(plan, policy, lives[p], yardsticks.digital, c, stock, so_far, result);
    }
    if (policy.correction != nullptr && policy.correction->designs.size() > 1) {
      const std::string note = fmt::format("{} was tuned on other devices, to {}.", policy.correction->name,
                                           policy.correction->designs[lives[p].design]);
      if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
    }
    if (!policy.repairs.spares) continue;
    if (plan.max_exhaustion && !stock) {
      const double left = share_left(lives[p], checks - 1);
      const std::string reads = policy.reads > 0 ? fmt::format(" with {} reads", policy.reads) : "";
      const bool stuck = std::ranges::max(field_of(lives[p].records.back(), &CheckRecord::ran_out)) > 0;
      result.notes.push_back(
          std::isnan(left)
              ? fmt::format("No spares are sized for {}{}: none of the faults was visible. Lower --visible.",
                            policy.method, reads)
              : fmt::format("No spares are sized for {}{}: it leaves {:.0f}% of the visible faults in place. {}.",
                            policy.method, reads, 100 * left,
                            stuck ? "This --spare-kind cannot replace them" : "Allow more reads"));
    }
    std::string name = "wear-" + policy.method;
    if (result.extras.contains(name)) name += fmt::format("-{}", p + 1);
    result.extras[name] = wear_table(plan, policy, lives[p]);
  }
  add_notes(plan, lives[0], yardsticks.digital, seed, result.notes);
  const chip::Costs& costs = plan.setup.built.costs;
  if (costs.operation_joules + costs.operation_seconds > 0)
    result.notes = joined({result.notes, cheapest_by_interval(plan, lives)});
  if (plan.lists_faults()) result.extras["faults"] = fault_table(plan, lives);
  if (plan.network) result.extras[kLayerTable] = by_layer(plan, lives);
  if (plan.network && !plan.network->network().built_in) result.extras[kNetworkTable] = plan.network->layer_table();
  if (plan.margin) recommend(plan, lives, result);
  return result;
}

}  // namespace fewread::studies
