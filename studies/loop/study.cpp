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

std::vector<Entry> policy_entries(const Policy& policy) {
  return {policy.correction_name(), policy.noise, policy.interval, policy.reads, policy.spares_text};
}

std::vector<double> field_of(const std::vector<CheckRecord>& records, double CheckRecord::* field) {
  return each<double>(records, field);
}

Both<double> mean_phases(const std::vector<CheckRecord>& records) {
  const double transposed = mean(field_of(records, &CheckRecord::transposed_phases));
  return {mean(field_of(records, &CheckRecord::phases)) - transposed, transposed};
}

double accuracy_of(const Hits& hits) { return hits.empty() ? NAN : 100 * mean(hits); }

/// Nothing for a policy that leaves its faults in place, or that met none which it could see.
std::optional<SpareSizing> spares_until(const LoopPlan& plan, const Policy& policy, const ChipLife& life, int check) {
  if (!plan.max_exhaustion || policy.method == kNoMethod) return std::nullopt;
  const int last = static_cast<int>(life.records.size()) - 1;
  std::vector<SpareUse> used;
  double arrived = 0;
  for (int tile = 0; tile < plan.simulated_tiles; ++tile) {
    double remaps = 0;
    double false_remaps = 0;
    for (int c = 0; c <= last; ++c) {
      arrived += life.records[c][tile].arrived;
      if (c > check) continue;
      remaps += life.records[c][tile].remaps;
      false_remaps += life.records[c][tile].false_remaps;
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

void add_check(const LoopPlan& plan, const Policy& policy, const ChipLife& life, const Hits& programmed, int c,
               const std::optional<SpareSizing>& stock, StudyResult& result) {
  const auto usual = [&](double CheckRecord::* field) { return mean(field_of(life.records[c], field)); };
  const std::vector<Entry> first{policy.method, c + 1};
  std::vector<double> losses;
  for (size_t image = 0; image < life.after[c].size(); ++image) {
    losses.push_back(100 * (programmed[image] - life.after[c][image]));
    result.instances.add_row(
        joined<Entry>({first, policy_entries(policy), {image, image, 100 * life.after[c][image], losses.back()}}));
  }
  const double loss = losses.empty() ? NAN : mean(losses);
  const double loss_high = losses.size() < 2 ? NAN
                                             : loss + student_quantile(static_cast<double>(losses.size() - 1), 0.95) *
                                                          standard_error(losses);

  const std::optional<SpareSizing> sizing = spares_until(plan, policy, life, c);
  const double reads = usual(&CheckRecord::reads);
  const double arrived = usual(&CheckRecord::new_faults);
  const chip::CheckCost cost = plan.setup.built.costs.of(mean_phases(life.records[c]), policy.interval);
  // When the spares are being sized, what is left is reckoned from the answer.
  double left = usual(&CheckRecord::spares_left);
  if (std::isinf(left)) left = (stock ? stock->spares : NAN) - usual(&CheckRecord::spares_used);
  result.summary.add_row(joined<Entry>(
      {first,
       {accuracy_of(life.after[c]), reads, usual(&CheckRecord::full_readout_reads),
        arrived > 0 ? usual(&CheckRecord::new_faults_found) / arrived : 1, usual(&CheckRecord::false_remaps), left},
       policy_entries(policy),
       {plan.setup.built.age + plan.elapsed(policy, c + 1), loss, loss_high, accuracy_of(life.before[c]),
        reads / usual(&CheckRecord::full_readout_reads),
        std::ranges::max(field_of(life.records[c], &CheckRecord::reads)), usual(&CheckRecord::confirmation_reads),
        usual(&CheckRecord::fallback_reads), usual(&CheckRecord::correction_reads), usual(&CheckRecord::setup_reads),
        arrived, usual(&CheckRecord::faults_left), usual(&CheckRecord::spares_used), usual(&CheckRecord::ran_out),
        sizing ? sizing->spares : NAN, sizing && sizing->extrapolated},
       cost.entries(),
       {usual(&CheckRecord::undecided), usual(&CheckRecord::arrived) > 0 ? arrived / usual(&CheckRecord::arrived) : 1,
        kSpareKinds.at(static_cast<size_t>(plan.spare_kind)), usual(&CheckRecord::phases),
        usual(&CheckRecord::full_readout_phases)}}));
}

/// Each tile's spares used against time, in years or in waves.
Table wear_table(const LoopPlan& plan, const Policy& policy, const ChipLife& life) {
  Table table({{"unit", ColumnType::Integer, "the tile"},
               {"time", ColumnType::Real, plan.lifetime() ? "years" : "waves"},
               {"wear", ColumnType::Integer, "spares used"}});
  for (int tile = 0; tile < plan.simulated_tiles; ++tile) {
    table.add_row({tile, 0, life.records[0][tile].setup_spares});
    for (size_t c = 0; c < life.records.size(); ++c) {
      table.add_row({tile, static_cast<double>(c + 1) * (plan.lifetime() ? policy.interval / kSecondsPerYear : 1),
                     life.records[c][tile].spares_used});
    }
  }
  return table;
}

std::string cheapest_policy(const LoopPlan& plan, const LoopRun& run, Table& policies) {
  const double margin = *plan.margin;
  policies = Table(joined<Column>({{{"method", ColumnType::Text}},
                                   policy_columns(),
                                   {{"worst_loss", ColumnType::Real, "points", 2},
                                    {"meets_margin", ColumnType::Boolean},
                                    {"lifetime_reads", ColumnType::Real, "of a tile", 0},
                                    {"cheapest", ColumnType::Boolean}},
                                   chip::CheckCost::columns(),
                                   {{"lifetime_phases", ColumnType::Real, "of a tile", 0}}}));
  std::vector<std::vector<Entry>> rows;
  std::optional<std::tuple<double, double, size_t>> best;
  for (size_t p = 0; p < plan.policies.size(); ++p) {
    const Policy& policy = plan.policies[p];
    const ChipLife& life = run.lives[p];
    std::vector<CheckRecord> all;
    for (const std::vector<CheckRecord>& records : life.records) all.insert(all.end(), records.begin(), records.end());
    const Both<double> total = mean_phases(all);
    const double loss = worst_loss(policy, life, run.programmed).points;
    const double reads = mean(field_of(all, &CheckRecord::reads)) * static_cast<double>(life.records.size());
    const double phases = (total.forward + total.transposed) * static_cast<double>(life.records.size());
    const std::tuple price{phases, life.records[0][0].spares_left + life.records[0][0].spares_used, p};
    if (loss <= margin && policy.method != kOracleMethod && (!best || price < *best)) best = price;
    rows.push_back(joined<Entry>({{policy.method},
                                  policy_entries(policy),
                                  {loss, loss <= margin, reads, false},
                                  plan.setup.built.costs.of(total, policy.interval).entries(),
                                  {phases}}));
  }
  if (best) rows[std::get<2>(*best)][policy_columns().size() + 4] = true;
  for (const auto& row : rows) policies.add_row(row);
  return best ? fmt::format(
                    "The cheapest policy within {} points has the fewest phases over the lifetime, then the fewest "
                    "spares. It was picked on these images, so confirm it with another seed.",
                    margin)
              : why_no_policy(plan, run);
}

}  // namespace

StudyResult run_loop(const LoopPlan& plan, std::uint64_t seed, Executor& executor) {
  const StudyLayout layout = plan.layout();
  const LoopRun run = run_lives(plan, seed, executor);
  StudyResult result{.summary = Table(layout.summary), .instances = Table(layout.instances)};
  for (size_t p = 0; p < plan.policies.size(); ++p) {
    const Policy& policy = plan.policies[p];
    const int checks = plan.checks(policy);
    const std::optional<SpareSizing> stock = spares_until(plan, policy, run.lives[p], checks - 1);
    for (int c = 0; c < checks; ++c) add_check(plan, policy, run.lives[p], run.programmed, c, stock, result);
    if (policy.correction != nullptr && policy.correction->designs.size() > 1) {
      const std::string note = fmt::format("{} was tuned on other devices, to {}.", policy.correction->name,
                                           policy.correction->designs[run.designs[p]]);
      if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(note);
    }
    if (policy.method == kNoMethod) continue;
    if (plan.max_exhaustion && !stock) {
      const double left = share_left(run.lives[p], checks - 1);
      const std::string reads = policy.reads > 0 ? fmt::format(" with {} reads", policy.reads) : "";
      const bool stuck = std::ranges::max(field_of(run.lives[p].records.back(), &CheckRecord::ran_out)) > 0;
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
    result.extras[name] = wear_table(plan, policy, run.lives[p]);
  }
  result.notes.push_back(fmt::format("Simulated on {}, {}; seed {}. Counts are means over tiles, for one check.",
                                     plan.network ? fmt::format("the network's {} tiles", plan.simulated_tiles)
                                                  : fmt::format("{} of {} tiles ({})", plan.simulated_tiles,
                                                                plan.setup.built.costs.tiles, plan.weights->describe()),
                                     plan.describe_tile(), seed));
  if (plan.has_images()) {
    result.notes.push_back(
        fmt::format("Accuracy is in weight space on {} images, with no retraining; the programmed network has {:.2f}.",
                    plan.network->images(), accuracy_of(run.programmed)));
  } else if (plan.network) {
    result.notes.emplace_back("Give --data for the accuracy.");
  }
  if (std::ranges::count(plan.policies, kOracleMethod, &Policy::method) > 0)
    result.notes.emplace_back("The oracle is told every visible fault.");
  if (plan.margin) result.notes.push_back(cheapest_policy(plan, run, result.extras["policies"]));
  return result;
}

}  // namespace fewread::studies
