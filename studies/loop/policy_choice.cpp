#include "studies/loop/policy_choice.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"

namespace fewread::studies {

WorstLoss worst_loss(const Policy& policy, const ChipLife& life, const Hits& programmed) {
  WorstLoss worst{.points = -INFINITY};
  for (int check = 0; check < std::ssize(life.records); ++check) {
    for (const bool before : {false, true}) {
      const Hits& hits = before ? life.before[check] : life.after[check];
      if (hits.empty() || (before && check == 0 && policy.correction != nullptr)) continue;
      std::vector<double> losses(hits.size());
      std::ranges::transform(programmed, hits, losses.begin(), [](double was, double is) { return 100 * (was - is); });
      const double points = 100 * mean(programmed) - 100 * mean(hits);
      if (points <= worst.points) continue;
      const double width =
          losses.size() < 2 ? INFINITY : student_quantile(std::ssize(losses) - 1, 0.95) * standard_error(losses);
      worst = {points, width, check, before};
    }
  }
  return worst;
}

double share_left(const ChipLife& life, int check) {
  double left = 0;
  double came = 0;
  for (const CheckRecord& record : life.records[check]) left += record.faults_left;
  for (int earlier = 0; earlier <= check; ++earlier) {
    for (const CheckRecord& record : life.records[earlier]) came += record.new_faults + record.setup_faults;
  }
  return came > 0 ? left / came : NAN;
}

std::string why_no_policy(const LoopPlan& plan, const LoopRun& run) {
  const double margin = *plan.margin;
  std::optional<std::pair<WorstLoss, size_t>> best;
  for (size_t p = 0; p < plan.policies.size(); ++p) {
    if (plan.policies[p].method == kOracleMethod) continue;
    const WorstLoss loss = worst_loss(plan.policies[p], run.lives[p], run.programmed);
    if (!best || loss.points < best->first.points) best = {loss, p};
  }
  if (!best) return "The oracle is no policy that a chip could run. Add one to --methods.";
  const auto& [loss, p] = *best;
  const Policy& policy = plan.policies[p];
  const ChipLife& life = run.lives[p];
  if (loss.points - loss.half_width <= margin) {
    return fmt::format(
        "No policy is shown to keep the accuracy within {} points, but {} images are too few to tell: the best loses "
        "{:.2f}, give or take {:.2f}. Give more --images.",
        margin, run.programmed.size(), loss.points, loss.half_width);
  }
  const Hits& after = life.after[loss.check];
  const char* cure =
      "What is lost comes from drift, or from faults below --visible. Try other --corrections, or lower --visible.";
  if (policy.method == kNoMethod && share_left(life, loss.check) > 0 && !plan.setup.built.devices.law) {
    cure = "Nothing repairs the faults. Add a method.";
  } else if (std::ranges::any_of(life.records[loss.check],
                                 [](const CheckRecord& record) { return record.ran_out > 0; })) {
    cure = "The spares run out. Allow more.";
  } else if (loss.before_check && 100 * (mean(run.programmed) - mean(after)) <= std::max(margin, loss.points / 2)) {
    cure = "The accuracy falls between checks. Check more often.";
  } else if (policy.method != kNoMethod && share_left(life, loss.check) > kMostShareLeft / 3) {
    cure = "The checks leave faults in place. Allow more reads.";
  }
  return fmt::format("No policy keeps the accuracy within {} points. {}", margin, cure);
}

}  // namespace fewread::studies
