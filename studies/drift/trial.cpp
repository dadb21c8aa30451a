#include "studies/drift/trial.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/packed_matrix.hpp"
#include "core/vector_math.hpp"
#include "studies/harness/story.hpp"
#include "studies/network/programming.hpp"
#include "studies/setup/correction_tuning.hpp"

namespace fewread::studies {
namespace {

/// The mean square of (weights - targets) x over the tile's inputs, once a bias has taken away its mean.
double output_error(Matrix weights, const Matrix& targets, const nn::InputMoments* inputs) {
  weights -= targets;
  if (inputs == nullptr) return energy(weights.values());
  const Matrix weighted = PackedMatrix(inputs->second_moment).multiply(Direction::Forward, weights);
  double error = 0;
  for (int row = 0; row < weights.rows(); ++row)
    error += dot(weighted.row(row), weights.row(row)) - std::pow(dot(weights.row(row), inputs->mean), 2);
  return error;
}

/// One chip of one scenario at one age, under some methods.
struct DriftUnit {
  size_t scenario = 0;
  int chip = 0;
  sim::Moment moment;
  std::vector<const DriftEntry*> methods;
};

/// One method's work on every tile.
struct Treatment {
  size_t design = 0;
  std::vector<drift::Correction> corrections;
  std::vector<DriftCosts> costs;  ///< the tile's own counts
};

class DriftBench {
 public:
  DriftBench(const DriftPlan& plan, std::uint64_t seed, Executor& executor)
      : plan_(plan), deployed_(*plan.deployed), root_(seed), executor_(executor) {}

  /// For each method: DriftCosts, the scores, and those in weight space.
  Story run(const DriftUnit& unit) const {
    const size_t tiles = deployed_.tiles().size();
    if (plan_.feedback || std::ranges::any_of(unit.methods, [](auto* method) { return method->corrector != nullptr; }))
      deployed_.inputs(0);  // here, so that the network may use every thread
    auto treatments = each<Treatment>(unit.methods, [&](const DriftEntry* method) {
      return Treatment{tuned_design(*method, unit), std::vector<drift::Correction>(tiles),
                       std::vector<DriftCosts>(tiles)};
    });
    std::vector<Acting> aged(tiles);
    executor_.for_each(tiles, [&](size_t tile) { aged[tile].weights = age_and_probe(unit, tile, treatments); }, 0, 0.5);

    std::vector<std::tuple<DriftCosts, Scores, Scores>> outcomes(unit.methods.size());
    const auto finish = [&](size_t m) {
      Treatment& own = treatments[m];
      if (unit.methods[m]->training.count() > 0) recalibrate(unit.methods[m]->training, aged, own);
      std::vector<Acting> acting;
      for (size_t tile = 0; tile < tiles; ++tile)
        acting.push_back(corrected(aged[tile].weights, own.corrections[tile]));
      const Scores exact = deployed_.scored() ? deployed_.score(acting, unit.scenario) : Scores();
      outcomes[m] = {summed(own, acting),
                     plan_.with_converters()
                         ? plan_.resnet()->score_with_converters(deployed_, aged, own.corrections, unit.scenario)
                         : exact,
                     exact};
    };
    executor_.for_each(outcomes.size(), finish, 0.5, 1, plan_.network().built_in);
    Story story;
    for (const auto& [costs, scores, exact] : outcomes) {
      story.add(costs);
      story.add_all(scores);
      story.add_all(exact);
    }
    return story;
  }

 private:
  size_t tuned_design(const DriftEntry& method, const DriftUnit& unit) const {
    if (method.corrector == nullptr || method.corrector->designs.size() < 2) return 0;
    std::vector<TuningTile> tuning;
    for (size_t n = 0; n < kTuningTiles; ++n) {
      const size_t index = n * deployed_.tiles().size() / kTuningTiles;
      tuning.push_back(
          {plan_.setup.blueprints(deployed_.tiles()[index].targets), &deployed_.inputs(index).for_drift()});
    }
    return tune_correction(*method.corrector, tuning, plan_.scenarios[unit.scenario], unit.moment.age, plan_.reads,
                           root_.key());
  }

  /// Returns the tile's weights at inference, whose 1/f noise is not that of the probes.
  Matrix age_and_probe(const DriftUnit& unit, size_t index, std::vector<Treatment>& treatments) const {
    const Matrix& targets = deployed_.tiles()[index].targets;
    const Blueprints blueprints = plan_.setup.blueprints(targets);
    const Stream of_scenario = root_.child("drift").child(plan_.scenarios[unit.scenario].name());
    const Stream stream = (unit.chip == 0 ? of_scenario : of_scenario.child("chip").child(unit.chip)).child(index);
    sim::Tile fresh(blueprints.built, stream.child("devices"), {}, plan_.scenarios[unit.scenario]);
    const std::int64_t feedback_reads =
        plan_.feedback ? program_with_feedback(fresh, blueprints, deployed_.stakes(index), stream) : 0;
    sim::Tile aged = fresh;
    aged.set_moment({unit.moment.age, unit.moment.check + 1});
    Matrix weights = aged.inference_weights(true);
    if (plan_.setup.built.devices.flicker) aged.set_moment(unit.moment);

    const std::vector<float>& scales = blueprints.believed->output_scales();
    for (size_t m = 0; m < treatments.size(); ++m) {
      DriftCosts& costs = treatments[m].costs[index];
      costs.programming_reads = static_cast<double>(feedback_reads);
      if (unit.methods[m]->corrector == nullptr) continue;
      const drift::DriftMethod& method = *unit.methods[m]->corrector;
      const InputStatistics& inputs = deployed_.inputs(index);
      const Stream own = stream.child(method.name);
      sim::SimulatedReader then(fresh, *blueprints.believed, own.child("programming"));
      const auto corrector = prepare_correction(method, treatments[m].design, {blueprints, &inputs.for_drift()}, then,
                                                plan_.reads, own.child("probes"));
      const drift::OracleError truth = [&](const drift::Correction& candidate) {
        return output_error(candidate.behind(scales).applied_to(weights), targets, inputs.moments());
      };
      sim::SimulatedReader now(aged, *blueprints.believed, own.child(std::bit_cast<std::uint64_t>(unit.moment.age)));
      treatments[m].corrections[index] =
          corrector->correct(now, method.oracle ? truth : drift::OracleError()).behind(scales);
      costs.reads = static_cast<double>(now.reads());
      costs.phases = now.phases().forward + now.phases().transposed;
      costs.programming_reads += static_cast<double>(then.reads());
    }
    return weights;
  }

  /// It sends whole images through the tiles, so each position of each image counts as a read.
  void recalibrate(const nn::Images& images, std::span<const Acting> aged, Treatment& own) const {
    const Resnet& resnet = *plan_.resnet();
    const std::vector<nn::ChannelFit> fits =
        nn::fit_channels(resnet.digital(), resnet.acting_as(deployed_.layers_of(aged)), images);
    for (size_t index = 0; index < aged.size(); ++index) {
      const DeployedTile& tile = deployed_.tiles()[index];
      const auto own_rows = [&](const std::vector<float>& channels) {
        const auto first = channels.begin() + tile.placement.corner.row;
        return std::vector(first, first + tile.placement.shape.rows);
      };
      const nn::ChannelFit& fit = fits[tile.placement.layer];
      own.corrections[index].passes = {{.rows = own_rows(fit.gain)}};
      if (tile.placement.corner.col == 0) own.corrections[index].bias = own_rows(fit.bias);
      // Activations are positive, and have every level.
      Matrix activations(1, tile.placement.shape.cols);
      Draws draws{Stream(0)};
      for (float& level : activations.values()) level = static_cast<float>(draws.uniform());
      DriftCosts& costs = own.costs[index];
      costs.reads = images.count() * tile.positions;
      costs.phases = costs.reads * static_cast<double>(plan_.setup.built.count_phases(Direction::Forward, activations,
                                                                                      tile.placement.shape));
    }
  }

  DriftCosts summed(const Treatment& own, std::span<const Acting> acting) const {
    DriftCosts costs{.design = static_cast<double>(own.design)};
    double error = 0;
    double size = 0;
    for (size_t index = 0; index < acting.size(); ++index) {
      const DeployedTile& tile = deployed_.tiles()[index];
      costs.max_reads = std::max(costs.max_reads, own.costs[index].reads);
      costs.extra_passes = std::max<double>(costs.extra_passes, own.corrections[index].extra_passes());
      costs.digital_fraction += own.corrections[index].multiplications(tile.placement.shape) * tile.positions;
      error += output_error(acting[index].weights, tile.targets, nullptr);
      size += energy(tile.targets.values());
    }
    costs.digital_fraction /= deployed_.multiplications();
    costs.weight_error = std::sqrt(error / size);
    for (const auto count : {&DriftCosts::reads, &DriftCosts::phases, &DriftCosts::programming_reads})
      costs.*count = mean(each<double>(own.costs, count));
    return costs;
  }

  const DriftPlan& plan_;
  const DeployedNetwork& deployed_;
  Stream root_;
  Executor& executor_;
};

}  // namespace

DriftOutcomes run_drift_trials(const DriftPlan& plan, std::uint64_t seed, Executor& executor) {
  const DriftEntry programmed{kProgrammed};
  std::vector<const DriftEntry*> ageing;
  for (const DriftEntry& method : plan.methods) {
    if (method.name != kProgrammed) ageing.push_back(&method);
  }
  std::vector<DriftUnit> units;
  std::map<int, size_t> slices;  // a scenario for each set of samples
  for (size_t scenario = 0; scenario < plan.scenarios.size(); ++scenario) {
    if (plan.deployed->scored()) slices.try_emplace(plan.network().first_sample(scenario), scenario);
    for (int chip = 0; chip < plan.chips; ++chip) {
      units.push_back({scenario, chip, {}, {&programmed}});
      for (const double age : ageing.empty() ? std::vector<double>() : plan.ages)
        units.push_back({scenario, chip, {age, 2 + 2 * std::llround(age)}, ageing});
    }
  }
  const DriftBench bench(plan, seed, executor);
  const std::vector<std::pair<int, size_t>> digital(slices.begin(), slices.end());
  auto stories = executor.map<double>({.label = "correcting drift",
                                       .units = units.size() + digital.size(),
                                       .wide = !plan.network().built_in || executor.too_few(units.size())},
                                      [&](size_t unit) {
                                        return unit < units.size()
                                                   ? bench.run(units[unit]).numbers()
                                                   : plan.deployed->digital_score(digital[unit - units.size()].second);
                                      });
  DriftOutcomes all;
  for (size_t u = 0; u < units.size(); ++u) {
    Story story(std::move(stories[u]));
    for (const DriftEntry* method : units[u].methods) {
      DriftOutcome& outcome = all.trials[{method->name, units[u].scenario, units[u].moment.age}];
      outcome.costs.push_back(story.take<DriftCosts>());
      outcome.scores.push_back(story.take_all<double>());
      outcome.weight_space_scores.push_back(story.take_all<double>());
    }
  }
  all.digital.resize(plan.scenarios.size());
  for (size_t scenario = 0; scenario < plan.scenarios.size() && !slices.empty(); ++scenario)
    all.digital[scenario] =
        stories[units.size() + std::distance(slices.begin(), slices.find(plan.network().first_sample(scenario)))];
  return all;
}

}  // namespace fewread::studies
