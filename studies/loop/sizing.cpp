#include "studies/loop/sizing.hpp"

#include <algorithm>
#include <cmath>

#include "studies/loop/policy_choice.hpp"
#include "studies/loop/study.hpp"

namespace fewread::studies {
namespace {

/// Of the margin, what a policy may use on the calibration chip, since other chips will differ.
constexpr double kCalibrationShare = 0.8;

struct Candidate {
  Policy policy;
  double loss = 0;  ///< at its upper bound over the samples, if there is one
  std::array<double, 3> price{};
};

/// Tries policies on one chip that the result does not use. It takes more reads, more checks and more repairs never to
/// do worse.
class PolicySearch {
 public:
  PolicySearch(const SizingPlan& plan, std::uint64_t seed, Executor& executor)
      : plan_(plan), seed_(Stream(seed).child("calibration chip").key()), executor_(executor) {
    Policy idle = plan.loop.policies[0];
    idle = {.method = kNoMethod,
            .noise = idle.noise,
            .interval = plan.intervals[0],
            .spares_text = "0",
            .repairs = {.feedback = idle.repairs.feedback}};
    if (serves(idle)) return;
    for (const Policy& family : plan.loop.policies) {
      if (const std::optional<Policy> found = first_that_serves(family)) cheapen(*found);
    }
  }

  /// The cheapest that served, and then the one that did best, for a second attempt.
  std::vector<Policy> choices() const {
    const auto by_loss = [](const Candidate& own) { return std::isnan(own.loss) ? INFINITY : own.loss; };
    const auto best = std::ranges::min_element(tried_, {}, by_loss);
    const auto cheapest =
        std::ranges::min_element(tried_, {}, [&](const Candidate& own) { return std::pair(!passes(own), own.price); });
    if (!passes(*cheapest) || cheapest == best) return {best->policy};
    return {cheapest->policy, best->policy};
  }

  Table table() const {
    Table all(
        joined<Column>({{{"method", ColumnType::Text}},
                        policy_columns(),
                        repair_columns(),
                        {{"worst_loss_high", ColumnType::Real, "on the calibration chip, in the margin's unit", 3},
                         {"served", ColumnType::Boolean},
                         {"price", ColumnType::Real, "a tile's phases and writes over its life, in phases", 0}}}));
    for (const Candidate& own : tried_) {
      all.add_row(joined<Entry>({{own.policy.method},
                                 own.policy.entries(),
                                 own.policy.repair_entries(),
                                 {own.loss, passes(own), own.price[0]}}));
    }
    return all;
  }

 private:
  bool passes(const Candidate& own) const {
    return own.loss <= kCalibrationShare * plan_.loop.margin.value_or(Margin{}).size;
  }

  bool serves(const Policy& policy) {
    LoopPlan one = plan_.loop;
    one.chips = 1;
    one.policies = {policy};
    const ChipLife life = run_lives(one, seed_, executor_, yardsticks_)[0];
    const Estimate loss = worst_loss(one, policy, life).loss;
    tried_.push_back({policy, std::isnan(loss.high) ? loss.value : loss.high, LifeCost(one, life).price});
    return passes(tried_.back());
  }

  static Policy with(Policy policy, repair::Repairs repairs) {
    repairs.feedback = policy.repairs.feedback;
    policy.repairs = repairs;
    return policy;
  }

  /// With the most reads and the fullest repairs. A refresh costs more than any number of checks, so it comes last.
  std::optional<Policy> first_that_serves(Policy policy) {
    if (policy.reads > 0) policy.reads = plan_.reads.back();
    for (const bool refresh : {false, true}) {
      const auto fullest =
          std::ranges::find(plan_.repairs.rbegin(), plan_.repairs.rend(), refresh, &repair::Repairs::refresh);
      for (const double interval : fullest == plan_.repairs.rend() ? std::vector<double>() : plan_.intervals) {
        policy = with(policy, *fullest);
        policy.interval = interval;
        if (serves(policy)) return policy;
      }
    }
    return std::nullopt;
  }

  void cheapen(Policy policy) {
    for (const repair::Repairs& repairs : plan_.repairs) {
      if (repairs.name() == policy.repairs.name()) break;
      if (repairs.refresh == policy.repairs.refresh && serves(with(policy, repairs))) {
        policy = with(policy, repairs);
        break;
      }
    }
    if (policy.reads == 0) return;
    std::ignore = std::partition_point(plan_.reads.begin(), plan_.reads.end() - 1, [&](int reads) {
      policy.reads = reads;
      return !serves(policy);
    });
  }

  const SizingPlan& plan_;
  std::uint64_t seed_;
  Executor& executor_;
  Yardsticks yardsticks_;
  std::vector<Candidate> tried_;
};

}  // namespace

StudyLayout SizingPlan::layout() const {
  LoopPlan largest = loop;
  for (const double interval : intervals) {
    largest.policies[0].interval = interval;
    largest.layout();
  }
  StudyLayout layout = loop.layout();
  layout.labels.clear();  // the search decides them
  return layout;
}

/// Each attempt has fresh chips and a one-sided bound at 97.5%, so the two together have 95%.
StudyResult run_sizing(const SizingPlan& plan, std::uint64_t seed, Executor& executor) {
  plan.layout();
  const PolicySearch search(plan, seed, executor);
  LoopPlan test = plan.loop;
  StudyResult result;
  for (int attempt = 0; const Policy& policy : search.choices()) {
    test.policies = {policy};
    result = run_loop(test, attempt++ == 0 ? seed : Stream(seed).child("second attempt").key() >> 1, executor);
    if (result.extras.at(kPolicyTable).number(0, "meets_margin") != 0) break;
  }
  result.extras[kSearchTable] = search.table();
  result.notes.emplace_back(
      "The policy was chosen on a calibration chip, and tested on other chips with the same samples.");
  return result;
}

}  // namespace fewread::studies
