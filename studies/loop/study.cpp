#include "studies/loop/study.hpp"

#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "core/statistics.hpp"
#include "studies/loop/policy_choice.hpp"
#include "studies/loop/spare_sizing.hpp"
#include "studies/setup/check_cost.hpp"
#include "studies/setup/option_lists.hpp"

namespace fewread {
namespace {

/// With `method`, these tell the policies apart.
Columns policy_columns() {
  return {{"correction", ColumnType::Text, "the drift correction"},
          {"noise", ColumnType::Real, "read noise of a cell, as a share of the largest weight"},
          {"interval_seconds", ColumnType::Real, "between checks; 0 for waves"},
          {"read_limit", ColumnType::Integer, "of --reads; 0 for the method's own"},
          {"spares", ColumnType::Text, "as --spares gave them"}};
}

std::vector<Entry> policy_entries(const Policy& policy) {
  return {policy.correction == nullptr ? kNoMethod : policy.correction->name, policy.noise, policy.interval,
          policy.reads, policy.spares_text};
}

template <typename T>
std::vector<T> joined(std::initializer_list<std::vector<T>> parts) {
  std::vector<T> all;
  for (const std::vector<T>& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Chip chip_of(const LoopPlan& plan, const Policy& policy) {
  Settings settings = settings_for(Chip::with_options({}), plan.settings, {"check-interval"});
  settings.set("tiles", std::to_string(plan.chip_tiles()));
  if (policy.interval > 0) settings.set("check-interval", fmt::format("{}", policy.interval));
  return Chip(settings);
}

StudyLayout layout_of(const LoopPlan& plan) {
  const Columns first{{"method", ColumnType::Text, "how faults are found"},
                      {"wave", ColumnType::Integer, "the check, from 1"}};
  const Column accuracy{"accuracy", ColumnType::Real, "after the check, in percent, in weight space", 2};
  const Column loss{"accuracy_loss", ColumnType::Real, "points below the programmed network, on the same images", 2};
  StudyLayout layout{
      .summary = joined<Column>(
          {first,
           {accuracy,
            {"reads", ColumnType::Real,
             "of a tile at this check: calibration, confirmation, fallback and correction included", 1},
            {"full_readout_reads", ColumnType::Real, "one read for each input line", 1},
            {"recall", ColumnType::Real, "share of the visible faults since the last check that this one found", 3},
            {"false_remaps", ColumnType::Real, "spares given to healthy cells or lines, on a tile", 3},
            {"spares_left", ColumnType::Real, "on a tile", 1}},
           policy_columns(),
           {{"age_seconds", ColumnType::Real, "since programming"},
            loss,
            {"accuracy_loss_high", ColumnType::Real, "upper bound of its paired 95% interval", 2},
            {"accuracy_before", ColumnType::Real, "just before the check", 2},
            {"read_share", ColumnType::Real, "reads over full_readout_reads", 3},
            {"max_reads", ColumnType::Integer, "the most that any tile took"},
            {"confirmation_reads", ColumnType::Real, "among reads", 1},
            {"fallback_reads", ColumnType::Real, "among reads", 1},
            {"correction_reads", ColumnType::Real, "among reads", 1},
            {"setup_reads", ColumnType::Real, "on day one, beyond reads; in the first check's row", 1},
            {"new_faults", ColumnType::Real, "visible, on a tile", 1},
            {"faults_left", ColumnType::Real, "visible and not remapped, on a tile", 1},
            {"spares_used", ColumnType::Real, "so far, on a tile", 1},
            {"exhausted_share", ColumnType::Real, "of tiles with a known fault and no spare for it", 3},
            {"spares_needed", ColumnType::Integer, "with --max-exhaustion, by a tile to last until this check"},
            {"extrapolated", ColumnType::Boolean, "spares_needed lies in a tail that the simulated tiles cannot show"}},
           CheckCost::columns(),
           {{"undecided_share", ColumnType::Real, "of tiles whose check was undecided", 3},
            {"scored_share", ColumnType::Real, "of the faults since the last check, those that are visible", 3},
            {"spare_kind", ColumnType::Text,
             "the unit of every count of spares; with lines, that many of each direction"}}}),
      .instances = joined<Column>({first,
                                   policy_columns(),
                                   {{"instance", ColumnType::Integer, "the test image"},
                                    {"cluster", ColumnType::Integer, "the test image"},
                                    accuracy,
                                    loss}}),
      .keys = {"method", "wave", "correction", "noise", "interval_seconds", "read_limit", "spares"},
      .inputs = plan.setup.inputs};
  for (const Policy& policy : plan.policies) {
    chip_of(plan, policy);
    std::vector<std::string>& methods = layout.labels["method"];
    if (std::ranges::count(methods, policy.method) == 0) methods.push_back(policy.method);
  }
  layout.labels["correction"] = plan.settings.texts("corrections");
  layout.labels["noise"] = plan.settings.texts("noise");
  layout.implied["the tile"] = plan.setup.describe();
  if (plan.has_images()) layout.implied["the number of images"] = std::to_string(plan.network->images());
  if (plan.network) layout.inputs = joined({layout.inputs, plan.network->files()});
  if (plan.weights && !plan.weights->file().empty()) layout.inputs.push_back(plan.weights->file());
  return layout;
}

std::vector<double> field_of(const std::vector<CheckRecord>& records, double CheckRecord::* field) {
  std::vector<double> values(records.size());
  std::ranges::transform(records, values.begin(), field);
  return values;
}

double accuracy_of(const Hits& hits) { return hits.empty() ? NAN : 100 * mean(hits); }

/// Nothing for a policy that leaves its faults in place, or that met none which it could see.
std::optional<SpareSizing> spares_until(const LoopPlan& plan, const Policy& policy, const ChipLife& life, int check) {
  if (!plan.settings.has("max-exhaustion") || policy.method == kNoMethod) return std::nullopt;
  const int last = static_cast<int>(life.records.size()) - 1;
  std::vector<SpareUse> used;
  double arrived = 0;
  for (int tile = 0; tile < plan.simulated_tiles(); ++tile) {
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
  return size_spares(used, plan.rate_spread(), plan.chip_tiles(), plan.settings.number("max-exhaustion"));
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
  const double transposed = usual(&CheckRecord::transposed_reads);
  const double arrived = usual(&CheckRecord::new_faults);
  const CheckCost cost = chip_of(plan, policy)
                             .cost({{reads - transposed, transposed},
                                    {reads - transposed - usual(&CheckRecord::one_sign_reads), transposed}});
  // When the spares are being sized, what is left is reckoned from the answer.
  double left = usual(&CheckRecord::spares_left);
  if (std::isinf(left)) left = (stock ? stock->spares : NAN) - usual(&CheckRecord::spares_used);
  result.summary.add_row(joined<Entry>(
      {first,
       {accuracy_of(life.after[c]), reads, usual(&CheckRecord::full_readout_reads),
        arrived > 0 ? usual(&CheckRecord::new_faults_found) / arrived : 1, usual(&CheckRecord::false_remaps), left},
       policy_entries(policy),
       {plan.age(policy, c + 1), loss, loss_high, accuracy_of(life.before[c]),
        reads / usual(&CheckRecord::full_readout_reads),
        std::ranges::max(field_of(life.records[c], &CheckRecord::reads)), usual(&CheckRecord::confirmation_reads),
        usual(&CheckRecord::fallback_reads), usual(&CheckRecord::correction_reads), usual(&CheckRecord::setup_reads),
        arrived, usual(&CheckRecord::faults_left), usual(&CheckRecord::spares_used), usual(&CheckRecord::ran_out),
        sizing ? sizing->spares : NAN, sizing && sizing->extrapolated},
       cost.entries(),
       {usual(&CheckRecord::undecided), usual(&CheckRecord::arrived) > 0 ? arrived / usual(&CheckRecord::arrived) : 1,
        plan.settings.text("spare-kind")}}));
}

/// Each tile's spares used against time, in years or in waves.
Table wear_table(const LoopPlan& plan, const Policy& policy, const ChipLife& life) {
  Table table({{"unit", ColumnType::Integer, "the tile"},
               {"time", ColumnType::Real, plan.lifetime() ? "years" : "waves"},
               {"wear", ColumnType::Integer, "spares used"}});
  for (int tile = 0; tile < plan.simulated_tiles(); ++tile) {
    table.add_row({tile, 0, life.records[0][tile].setup_spares});
    for (size_t c = 0; c < life.records.size(); ++c) {
      table.add_row({tile, static_cast<double>(c + 1) * (plan.lifetime() ? policy.interval / kSecondsPerYear : 1),
                     life.records[c][tile].spares_used});
    }
  }
  return table;
}

std::string cheapest_policy(const LoopPlan& plan, const LoopRun& run, Table& policies) {
  const double margin = plan.settings.number("margin");
  policies = Table(joined<Column>({{{"method", ColumnType::Text}},
                                   policy_columns(),
                                   {{"worst_loss", ColumnType::Real, "points", 2},
                                    {"meets_margin", ColumnType::Boolean},
                                    {"lifetime_reads", ColumnType::Real, "of a tile", 0},
                                    {"cheapest", ColumnType::Boolean}},
                                   CheckCost::columns()}));
  std::vector<std::vector<Entry>> rows;
  std::optional<std::tuple<double, double, size_t>> best;
  for (size_t p = 0; p < plan.policies.size(); ++p) {
    const Policy& policy = plan.policies[p];
    const ChipLife& life = run.lives[p];
    CheckReads total;
    for (size_t c = 0; c < life.records.size(); ++c) {
      const auto usual = [&](double CheckRecord::* field) {
        return mean(field_of(life.records[c], field)) / static_cast<double>(life.records.size());
      };
      total.with_signs.transposed = total.all.transposed += usual(&CheckRecord::transposed_reads);
      total.all.forward += usual(&CheckRecord::reads) - usual(&CheckRecord::transposed_reads);
      total.with_signs.forward +=
          usual(&CheckRecord::reads) - usual(&CheckRecord::transposed_reads) - usual(&CheckRecord::one_sign_reads);
    }
    const double loss = worst_loss(policy, life, run.programmed).points;
    const double reads = (total.all.forward + total.all.transposed) * static_cast<double>(life.records.size());
    const std::tuple price{reads, life.records[0][0].spares_left + life.records[0][0].spares_used, p};
    if (loss <= margin && policy.method != kOracleMethod && (!best || price < *best)) best = price;
    rows.push_back(joined<Entry>({{policy.method},
                                  policy_entries(policy),
                                  {loss, loss <= margin, reads, false},
                                  chip_of(plan, policy).cost(total).entries()}));
  }
  if (best) rows[std::get<2>(*best)][policy_columns().size() + 4] = true;
  for (const auto& row : rows) policies.add_row(row);
  return best ? fmt::format(
                    "The cheapest policy within {} points has the fewest reads over the lifetime, then the fewest "
                    "spares. It was picked on these images, so confirm it with another seed.",
                    margin)
              : why_no_policy(plan, run);
}

StudyResult run_loop(const LoopPlan& plan, std::uint64_t seed, Executor& executor) {
  const StudyLayout layout = layout_of(plan);
  const LoopRun run = run_lives(plan, seed, executor);
  StudyResult result{.summary = Table(layout.summary), .instances = Table(layout.instances)};
  for (size_t p = 0; p < plan.policies.size(); ++p) {
    const Policy& policy = plan.policies[p];
    const int checks = plan.checks(policy);
    const std::optional<SpareSizing> stock = spares_until(plan, policy, run.lives[p], checks - 1);
    for (int c = 0; c < checks; ++c) add_check(plan, policy, run.lives[p], run.programmed, c, stock, result);
    if (policy.method == kNoMethod) continue;
    if (plan.settings.has("max-exhaustion") && !stock) {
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
                                     plan.network ? fmt::format("the network's {} tiles", plan.simulated_tiles())
                                                  : fmt::format("{} of {} tiles ({})", plan.simulated_tiles(),
                                                                plan.chip_tiles(), plan.weights->describe()),
                                     plan.setup.describe(), seed));
  if (plan.has_images()) {
    result.notes.push_back(
        fmt::format("Accuracy is in weight space on {} images, with no retraining; the programmed network has {:.2f}.",
                    plan.network->images(), accuracy_of(run.programmed)));
  } else if (plan.network) {
    result.notes.emplace_back("Give --data for the accuracy.");
  }
  if (std::ranges::count(plan.policies, kOracleMethod, &Policy::method) > 0)
    result.notes.emplace_back("The oracle is told every visible fault.");
  if (plan.settings.has("margin")) result.notes.push_back(cheapest_policy(plan, run, result.extras["policies"]));
  return result;
}

}  // namespace

Study loop_study(const std::vector<Method>& methods) {
  return {.name = "loop",
          .options = LoopPlan::options(methods),
          .plan = [methods](const Settings& settings) { return layout_of(LoopPlan(settings, methods)); },
          .run = [methods](const Settings& settings, std::uint64_t seed,
                           Executor& executor) { return run_loop(LoopPlan(settings, methods), seed, executor); }};
}

}  // namespace fewread
