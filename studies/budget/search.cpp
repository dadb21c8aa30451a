#include "studies/budget/search.hpp"
#include <cmath>

namespace fewread::studies {
namespace {

/// Of the time, for progress.
constexpr double kShareBeforeProfiles = 0.98;

struct Question {
  size_t place;  ///< among the answers
  const Method* method;
  Condition condition;
  Target target;
  int instances;
  Attempt attempt = kAttempts.front();
};

std::vector<Question> questions_of(const BudgetPlan& plan, const std::vector<Method>& methods) {
  std::vector<Question> questions;
  for (const Condition condition : plan.conditions()) {
    for (const Target& target : plan.targets) {
      for (const Method& method : methods)
        questions.push_back({questions.size(), &method, condition, target, plan.instances(condition, target)});
    }
  }
  return questions;
}

/// The faint instances of the calibration split, by condition and limit on escapes.
using FaintSets = std::map<std::pair<Condition, double>, std::optional<FaintInstances>>;

/// A test draws this many times a plain run's instances, and so makes up for what its smaller plain sample leaves open.
constexpr int kDrawsPerInstance = 3;

std::vector<Search> searches_of(const BudgetPlan& plan, const std::vector<Question>& questions,
                                const TileBank& calibration, FaintSets& faint, Executor& executor) {
  std::vector<Search> searches;
  for (const Question& question : questions) {
    Search& search = searches.emplace_back(Search{.method = question.method,
                                                  .conditions = plan.at_each_age(question.condition),
                                                  .instances = std::vector<int>(plan.ages().size(), question.instances),
                                                  .rung_by_rung = question.method->name == kFullReadout});
    question.target.require(search, question.attempt);
    if (question.target.kind != Target::Kind::Escape) continue;
    for (const Condition condition : search.conditions) {
      const auto [place, fresh] = faint.try_emplace({condition, question.target.value});
      std::optional<FaintInstances>& own = place->second;
      if (fresh) own = find_faint(calibration, condition, question.target.value, question.instances, executor);
      search.faint.push_back(own ? &*own : nullptr);
    }
  }
  return searches;
}

/// One design under one condition on the evaluation split.
struct Test {
  size_t plain = 0;  ///< among the batches. The faint instances, if any, are the next
  const FaintInstances* faint = nullptr;
  int put_off = 0;  ///< plain instances that run only if the first ones leave the verdict open
};

/// A design that failed calibration is first tested on this part of its instances.
constexpr int kFirstPart = 4;

/// The faint instances of the evaluation split, by condition, size and number of draws.
using TestSets = std::map<std::tuple<Condition, float, int>, FaintInstances>;

/// Adds the batches of a test. It is stratified where calibration showed that this saves checks.
Test add_test(const Question& asked, const Search& search, size_t age, const Choice& choice, int round,
              const TileBank& bank, TestSets& sets, std::vector<Batch>& batches, Executor& executor) {
  const Condition condition = search.conditions[age];
  const DesignedMethod designed(*asked.method, choice.design, bank, condition);
  const FaintInstances* seen = search.faint.empty() ? nullptr : search.faint[age];
  const int first = round * asked.instances;
  const double share = std::max(choice.plain_share, asked.target.instances_for_false_alarms() / asked.instances);
  if (seen == nullptr || share + kDrawsPerInstance * seen->share() > 0.8) {
    const int put_off = choice.met ? 0 : asked.instances * (kFirstPart - 1) / kFirstPart / bank.size() * bank.size();
    batches.push_back({condition, designed, first, first + asked.instances - put_off, Scoring::AnswersList});
    return {.plain = batches.size() - 1, .put_off = put_off};
  }
  const int draws = kDrawsPerInstance * asked.instances;
  const auto [place, fresh] = sets.try_emplace({condition, seen->size, draws});
  FaintInstances& faint = place->second;
  if (fresh) faint = find_faint(bank, condition, seen->size, round, draws, executor);
  const int plain = static_cast<int>(std::ceil(share * asked.instances / bank.size())) * bank.size();
  batches.push_back({condition, designed, first, first + plain, Scoring::AnswersList});
  batches.push_back({.condition = condition,
                     .designed = designed,
                     .last = static_cast<int>(faint.numbers.size()),
                     .scoring = Scoring::AnswersList,
                     .numbers = &faint.numbers});
  return {batches.size() - 2, &faint};
}

/// Adds the next `count` instances to a batch that has run.
void run_on(Batch& batch, int count, std::vector<Outcome>& outcomes, const TileBank& bank, Executor& executor) {
  Batch rest = batch;
  rest.first = batch.last;
  rest.last = batch.last += count;
  const Stage stage{.label = "evaluating", .share_before = kShareBeforeProfiles, .share_after = kShareBeforeProfiles};
  std::ranges::copy(run_batches({rest}, bank, executor, stage)[0], std::back_inserter(outcomes));
}

/// `outcomes` are those of all the batches.
Bounds bounds_of(const Test& test, const Batch& batch, const std::vector<std::vector<Outcome>>& outcomes,
                 const TileBank& bank, double alpha) {
  Bounds bounds({batch, outcomes[test.plain], bank}, alpha);
  if (test.faint != nullptr) {
    const EscapeRate rate(outcomes[test.plain], *test.faint, outcomes[test.plain + 1]);
    bounds.escape_rate = rate.value();
    bounds.escape_high = rate.upper_bound(1 - alpha);
  }
  return bounds;
}

}  // namespace

std::vector<Budget> find_budgets(const BudgetPlan& plan, const std::vector<Method>& methods,
                                 const TileBank& calibration, const TileBank& evaluation, Executor& executor,
                                 std::map<std::string, Table>& extras) {
  Table& tests = extras["attempts"] = Table({mean_column("method"),
                                             mean_column("noise"),
                                             mean_column("faults"),
                                             {"target"},
                                             {"attempt", ColumnType::Integer},
                                             {"design", ColumnType::Text},
                                             {"f1_low"},
                                             {"escape_high"},
                                             {"false_alarms_high"},
                                             {"meets_bar", ColumnType::Boolean}});
  std::vector<Budget> budgets;
  FaintSets faint;
  std::vector<Question> open = questions_of(plan, methods);
  for (int round = 0; round < std::ssize(kAttempts) && !open.empty(); ++round) {
    const std::vector<Search> searches = searches_of(plan, open, calibration, faint, executor);
    const Selection selection = select_designs(searches, calibration, executor);
    Table& trials = extras.try_emplace("calibration", selection.trials.columns()).first->second;
    for (size_t row = 0; row < selection.trials.size(); ++row) trials.add_row(selection.trials.row(row));

    std::vector<Batch> batches;
    std::vector<Test> planned;
    TestSets sets;
    for (size_t q = 0; q < open.size(); ++q) {
      for (size_t age = 0; age < plan.ages().size(); ++age)
        planned.push_back(
            add_test(open[q], searches[q], age, selection.choices[q], round, evaluation, sets, batches, executor));
    }
    std::vector<std::vector<Outcome>> outcomes =
        run_batches(batches, evaluation, executor,
                    {.label = "evaluating",
                     .share_before = kShareBeforeProfiles * selection.share_done,
                     .share_after = kShareBeforeProfiles});

    std::vector<Question> again;
    for (size_t q = 0; q < open.size(); ++q) {
      const Question& asked = open[q];
      // The design must pass at every age, so each test keeps the whole of its chance of error.
      std::vector<Budget> by_age;
      Question next = asked;
      next.attempt.alpha = kAttempts.back().alpha;
      for (const Test& test : std::span(planned).subspan(q * plan.ages().size(), plan.ages().size())) {
        const auto [b, stratum, put_off] = test;
        if (put_off > 0 && !asked.target.already_missed({batches[b], outcomes[b], evaluation}, asked.instances))
          run_on(batches[b], put_off, outcomes[b], evaluation, executor);
        const Bounds at_age = bounds_of(test, batches[b], outcomes, evaluation, asked.attempt.alpha);
        asked.target.widen_margins(next.attempt, bounds_of(test, batches[b], outcomes, evaluation, next.attempt.alpha));
        by_age.push_back({asked.target, batches[b], std::move(outcomes[b]), asked.attempt, at_age,
                          selection.choices[q].met, asked.instances, stratum == nullptr ? 0 : stratum->draws});
      }
      Budget budget = std::move(*std::ranges::max_element(by_age, {}, [&](const Budget& one) {
        return std::tuple(!one.met(), one.evaluation(evaluation).mean_of("phases"), -one.bounds.f1_low);
      }));
      const Bounds bounds = budget.bounds;
      tests.add_row({asked.method->name, asked.condition.noise, asked.condition.faults, asked.target.value, round + 1,
                     budget.batch.designed.design, bounds.f1_low, bounds.escape_high, bounds.false_alarms_high,
                     budget.met()});
      if (!budget.met() && budget.calibrated) again.push_back(next);
      if (round == 0) {
        budgets.push_back(std::move(budget));
      } else {
        budgets[asked.place] = std::move(budget);
      }
    }
    open = std::move(again);
  }
  for (Budget& budget : budgets)
    budget.profile = profile_design(budget.batch, budget.outcomes, evaluation, executor,
                                    {.label = "sizing faults", .share_before = kShareBeforeProfiles});
  return budgets;
}

}  // namespace fewread::studies
