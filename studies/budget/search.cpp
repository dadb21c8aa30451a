#include "studies/budget/search.hpp"

namespace fewread::studies {
namespace {

struct Question {
  size_t place;  ///< among the answers
  const Method* method;
  Condition condition;
  Target target;
  int instances;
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

Selection choose(const BudgetPlan& plan, const std::vector<Question>& questions, const Attempt& attempt,
                 const TileBank& calibration, Executor& executor) {
  std::vector<Search> searches;
  for (const Question& question : questions) {
    searches.push_back({.method = question.method,
                        .conditions = plan.at_each_age(question.condition),
                        .instances = std::vector<int>(plan.ages().size(), question.instances),
                        .rung_by_rung = question.method->name == kFullReadout,
                        .later_runs = 2});  // the test, and the profile
    question.target.require(searches.back(), attempt);
  }
  return select_designs(searches, calibration, executor);
}

void add_profiles(std::vector<Budget>& budgets, const TileBank& bank, Executor& executor, double share_done) {
  std::vector<double> seconds{0};  // that the tests took, summed
  for (const Budget& budget : budgets) {
    seconds.push_back(seconds.back() + 1e-6);
    for (const Outcome& outcome : budget.outcomes) seconds.back() += outcome.decoder_seconds;
  }
  const auto share = [&](size_t b) { return 1 - (1 - share_done) * (1 - seconds[b] / seconds.back()); };
  for (size_t b = 0; b < budgets.size(); ++b) {
    budgets[b].profile =
        profile_design(budgets[b].batch, bank, executor,
                       {.label = "sizing faults", .share_before = share(b), .share_after = share(b + 1)});
  }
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
  double share_done = 0;
  std::vector<Question> open = questions_of(plan, methods);
  for (int round = 0; round < std::ssize(kAttempts) && !open.empty(); ++round) {
    const Attempt& attempt = kAttempts.at(round);
    const Selection selection = choose(plan, open, attempt, calibration, executor);
    Table& trials = extras.try_emplace("calibration", selection.trials.columns()).first->second;
    for (size_t row = 0; row < selection.trials.size(); ++row) trials.add_row(selection.trials.row(row));

    std::vector<Batch> batches;
    for (size_t q = 0; q < open.size(); ++q) {
      const Question& asked = open[q];
      for (const Condition condition : plan.at_each_age(asked.condition)) {
        batches.push_back({condition, DesignedMethod(*asked.method, selection.choices[q].design, evaluation, condition),
                           round * asked.instances, (round + 1) * asked.instances, Scoring::AnswersList});
      }
    }
    share_done = (1 + selection.share_done) / 2;
    std::vector<std::vector<Outcome>> outcomes =
        run_batches(batches, evaluation, executor,
                    {.label = "evaluating", .share_before = selection.share_done, .share_after = share_done});

    std::vector<Question> again;
    for (size_t q = 0; q < open.size(); ++q) {
      const Question& asked = open[q];
      // The design must pass at every age, so each test keeps the whole of its chance of error.
      std::vector<Budget> by_age;
      for (size_t b = q * plan.ages().size(); b < (q + 1) * plan.ages().size(); ++b) {
        const Bounds at_age({batches[b], outcomes[b], evaluation}, attempt.alpha);
        by_age.push_back(
            {asked.target, batches[b], std::move(outcomes[b]), attempt, at_age, selection.choices[q].met, {}});
      }
      Budget budget = std::move(*std::ranges::max_element(by_age, {}, [&](const Budget& one) {
        return std::tuple(!one.met(), one.evaluation(evaluation).mean_of("phases"), -one.bounds.f1_low);
      }));
      const Bounds bounds = budget.bounds;
      tests.add_row({asked.method->name, asked.condition.noise, asked.condition.faults, asked.target.value, round + 1,
                     budget.batch.designed.design, bounds.f1_low, bounds.escape_high, bounds.false_alarms_high,
                     budget.met()});
      if (!budget.met() && budget.calibrated) again.push_back(asked);
      if (round == 0) {
        budgets.push_back(std::move(budget));
      } else {
        budgets[asked.place] = std::move(budget);
      }
    }
    open = std::move(again);
  }
  add_profiles(budgets, evaluation, executor, share_done);
  return budgets;
}

}  // namespace fewread::studies
