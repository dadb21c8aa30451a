#include "studies/drift/study.hpp"

#include <algorithm>
#include <cmath>

#include <boost/algorithm/string/erase.hpp>
#include "core/quantities.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "io/csv_table.hpp"
#include "studies/drift/trial.hpp"

namespace fewread::studies {
namespace {

/// The outcomes of a whole study.
class DriftGrid {
 public:
  DriftGrid(const DriftPlan& plan, std::uint64_t seed, Executor& executor)
      : plan_(plan), outcomes_(run_drift_trials(plan, seed, executor)) {
    if (plan.published) published_ = io::read_csv_table(published_drift_file());
  }

  /// A row of the summary for the mean over these scenarios.
  std::vector<Entry> row(const DriftEntry& method, std::span<const size_t> scenarios, double age) const {
    const ScoreKind scoring = plan_.network().scoring.value_or(ScoreKind{""});
    ChipScores chips;
    ChipScores fresh;
    ChipScores exact;
    ChipScores digital;
    Sample own;
    Sample start;
    for (const size_t scenario : scenarios) {
      const DriftOutcome& outcome = at(method.name, scenario, age);
      for (int chip = 0; chip < plan_.chips; ++chip) {
        std::ranges::copy(chips.emplace_back(outcome.scores[chip]), std::back_inserter(own.values));
        std::ranges::copy(fresh.emplace_back(at(kProgrammed, scenario, age).scores[chip]),
                          std::back_inserter(start.values));
        exact.push_back(outcome.weight_space_scores[chip]);
        for (int sample = 0; sample < std::ssize(chips.back()); ++sample)
          own.clusters.push_back(plan_.network().first_sample(scenario) + sample);
      }
      digital.push_back(outcomes_.digital[scenario]);
    }
    start.clusters = own.clusters;
    const auto costs = [&](double DriftCosts::* cost) {
      std::vector<double> values;
      for (const size_t scenario : scenarios)
        values = joined({values, each<double>(at(method.name, scenario, age).costs, cost)});
      return values;
    };

    const bool tuned = method.corrector != nullptr && !method.corrector->designs.empty() && scenarios.size() == 1;
    const std::string design =
        tuned ? method.corrector->designs[static_cast<size_t>(costs(&DriftCosts::design)[0])] : "";
    const bool measured = scoring.is_accuracy();
    const double accuracy = measured ? score_of(scoring, chips) : NAN;
    const double exact_accuracy = measured ? score_of(scoring, exact) : NAN;
    const Estimate change = measured ? paired_difference(own, start) : Estimate{NAN, NAN, NAN};
    const Estimate loss = ScoreLoss(scoring, fresh, chips).points;
    std::vector<Entry> entries{method.name,
                               scenarios.size() == 1 ? plan_.scenarios[scenarios[0]].name() : "mean",
                               age,
                               accuracy,
                               mean(costs(&DriftCosts::reads)),
                               std::ranges::max(costs(&DriftCosts::extra_passes)),
                               mean(costs(&DriftCosts::digital_fraction)),
                               change.value,
                               change.low,
                               change.high,
                               mean(costs(&DriftCosts::weight_error)),
                               std::ranges::max(costs(&DriftCosts::max_reads)),
                               mean(costs(&DriftCosts::programming_reads)),
                               method.oracle(),
                               plan_.with_converters() ? "converters" : "weight-space",
                               exact_accuracy,
                               accuracy - exact_accuracy,
                               own.values.size(),
                               plan_.network().first_sample(scenarios[0]),
                               mean(costs(&DriftCosts::phases)),
                               design,
                               score_of(scoring, chips),
                               score_of(scoring, fresh),
                               score_of(scoring, digital),
                               loss.value,
                               chips.size() > 1 ? loss.low : NAN,
                               chips.size() > 1 ? loss.high : NAN,
                               scoring.name};
    if (plan_.published) entries.emplace_back(published(method.name, age));
    return entries;
  }

  void add_instances(const std::string& method, size_t scenario, double age, Table& instances) const {
    const DriftOutcome& outcome = at(method, scenario, age);
    const std::string name = plan_.scenarios[scenario].name();
    const bool accuracy = plan_.network().scoring.value_or(ScoreKind{}).is_accuracy();
    for (int chip = 0; chip < plan_.chips; ++chip) {
      const Scores& scores = outcome.scores[chip];
      for (size_t i = 0; i < scores.size(); ++i) {
        const size_t sample = plan_.network().first_sample(scenario) + i;
        instances.add_row({method, name, age, accuracy ? scores[i] : NAN,
                           accuracy ? outcome.weight_space_scores[chip][i] : NAN,
                           sample + chip * scores.size() * plan_.scenarios.size(), sample, chip, scores[i]});
      }
    }
  }

 private:
  const DriftOutcome& at(const std::string& method, size_t scenario, double age) const {
    return outcomes_.trials.at({method, scenario, method == kProgrammed ? 0 : age});
  }

  /// The paper's run of deployable methods, which has all of its methods but `programmed`.
  double published(const std::string& method, double age) const {
    const std::string column = format_duration(age);
    const std::string dataset = fmt::format("cifar{}", plan_.resnet()->digital().classes());
    for (size_t r = 0; r < published_.size() && published_.has_column(column); ++r) {
      if (published_.text(r, "dataset") == dataset && published_.text(r, "method") == method &&
          (method == kProgrammed || published_.text(r, "run") == "deployable"))
        return published_.number(r, column);
    }
    return NAN;
  }

  const DriftPlan& plan_;
  DriftOutcomes outcomes_;
  Table published_;
};

std::vector<std::string> notes_of(const DriftPlan& plan, std::uint64_t seed) {
  std::vector<std::string> parts = plan.setup.built.describe();
  for (std::string& part : parts) boost::erase_first(part, " just programmed");
  std::vector<std::string> notes{
      fmt::format("Simulated on {} tiles, {} for each scenario: {}; seed {}. Probes have {} read noise.",
                  plan.deployed->tiles().size(), plan.chips == 1 ? "one chip" : fmt::format("{} chips", plan.chips),
                  join(parts, ", "), seed, format_percent(plan.setup.built.noise.cell))};
  if (!plan.setup.belief.empty())
    notes.emplace_back(
        "A correction measures what it needs, so of the belief it uses only the converters and the directions.");
  if (plan.feedback) notes.emplace_back("The tiles were programmed with feedback.");
  if (plan.resnet() == nullptr) {
    notes.emplace_back(plan.deployed->scored()
                           ? "The score is in weight space: read noise and converters touch the probes only."
                           : "A checkpoint alone has no score, and the tiles' inputs are taken to be white.");
    return notes;
  }
  if (!plan.deployed->scored()) {
    notes.emplace_back("Without --data there is no accuracy, and the tiles' inputs are taken to be white.");
    return notes;
  }
  notes.emplace_back(plan.with_converters()
                         ? "Converters also act on each tile's inputs and partial sums at inference. Read noise "
                           "touches the probes only."
                         : "This is accuracy in weight space: read noise and converters touch the probes only.");
  int covered = 0;
  for (size_t scenario = 0; scenario < plan.scenarios.size(); ++scenario)
    covered = std::max(covered, plan.network().first_sample(scenario) + plan.network().samples);
  notes.push_back(
      fmt::format("Each scenario has {} test images, of the first {}. Intervals are over images, for these chips.",
                  plan.network().samples, covered));
  if (plan.published)
    notes.emplace_back(
        "The published figures are means over 8 scenarios and 10,000 images, on the paper's checkpoints.");
  return notes;
}

}  // namespace

StudyResult run_drift(const DriftPlan& plan, std::uint64_t seed, Executor& executor) {
  const StudyLayout layout = plan.layout();
  StudyResult result{.summary = Table(layout.summary), .instances = Table(layout.instances)};
  const DriftGrid grid(plan, seed, executor);
  Table& means = result.extras[kScenarioMeans] = Table(layout.summary);
  for (const DriftEntry& method : plan.methods) {
    std::vector<size_t> scenarios;
    for (size_t scenario = 0; scenario < plan.scenarios.size(); ++scenario) {
      scenarios.push_back(scenario);
      for (const double age : plan.ages) {
        result.summary.add_row(grid.row(method, std::span(scenarios).last(1), age));
        grid.add_instances(method.name, scenario, age, result.instances);
      }
    }
    for (const double age : plan.ages) means.add_row(grid.row(method, scenarios, age));
  }
  if (plan.resnet() == nullptr) result.extras[kNetworkTable] = plan.deployed->layer_table();
  result.notes = notes_of(plan, seed);
  return result;
}

}  // namespace fewread::studies
