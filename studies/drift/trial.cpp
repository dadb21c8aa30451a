#include "studies/drift/trial.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/interrupt.hpp"
#include "core/packed_matrix.hpp"
#include "core/vector_math.hpp"
#include "nn/calibration.hpp"
#include "sim/simulated_reader.hpp"
#include "studies/setup/correction_tuning.hpp"

namespace fewread::studies {
namespace {

/// Every tile of one scenario at one moment.
struct AgedChip {
  size_t scenario = 0;
  sim::Moment moment;
  std::once_flag made;
  std::vector<sim::Tile> tiles;
  std::vector<Matrix> weights;  ///< at inference, whose 1/f noise is not that of the probes
};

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

class DriftBench {
 public:
  DriftBench(const DriftPlan& plan, std::uint64_t seed) : plan_(plan), deployed_(*plan.deployed), root_(seed) {
    for (const DeployedTile& tile : deployed_.tiles()) blueprints_.push_back(plan.setup.blueprints(tile.targets));
  }

  /// DriftCosts, then a byte for each image: bit 0 is a hit, and bit 1 a hit in weight space.
  std::vector<std::uint8_t> run(const DriftTrial& trial) {
    const auto chip = trial.method->name == kProgrammed
                          ? chip_at(latest_fresh_, trial.scenario, {})
                          : chip_at(latest_aged_, trial.scenario, {trial.age, 2 + 2 * std::llround(trial.age)});
    DriftCosts costs;
    std::vector<drift::Correction> corrections(blueprints_.size());
    if (trial.method->corrector != nullptr) probe(trial, *chip, corrections, costs);
    if (trial.method->training.count() > 0) recalibrate(trial.method->training, *chip, corrections, costs);
    add_inference_costs(*chip, corrections, costs);

    const auto head = std::bit_cast<std::array<std::uint8_t, sizeof costs>>(costs);
    std::vector<std::uint8_t> record(head.begin(), head.end());
    if (!deployed_.has_images()) return record;
    const ImageRange range = deployed_.slice(trial.scenario);
    const std::vector<double> hits = deployed_.hits(range, chip->weights, corrections);
    const std::vector<double> exact =
        plan_.with_converters() ? deployed_.weight_space_hits(range, chip->weights, corrections) : hits;
    for (size_t i = 0; i < hits.size(); ++i) record.push_back(static_cast<std::uint8_t>(hits[i] + 2 * exact[i]));
    return record;
  }

 private:
  Stream stream_of(size_t scenario, size_t tile) const {
    return root_.child("drift").child(plan_.scenarios[scenario].name()).child(tile);
  }

  /// Units start in order, so keeping the latest chip is enough for them to share it.
  std::shared_ptr<const AgedChip> chip_at(std::shared_ptr<AgedChip>& latest, size_t scenario, sim::Moment moment) {
    std::unique_lock lock(mutex_);
    if (!latest || latest->scenario != scenario || latest->moment.age != moment.age) {
      latest = std::make_shared<AgedChip>();
      latest->scenario = scenario;
      latest->moment = moment;
    }
    const std::shared_ptr<AgedChip> chip = latest;
    lock.unlock();
    std::call_once(chip->made, [&] {
      for (size_t index = 0; index < blueprints_.size(); ++index) {
        sim::Tile tile(blueprints_[index].built, stream_of(scenario, index).child("devices"), moment,
                       plan_.scenarios[scenario]);
        chip->tiles.push_back(tile);
        if (plan_.setup.built.devices.flicker) tile.set_moment({moment.age, moment.check + 1});
        chip->weights.push_back(tile.inference_weights(true));
      }
    });
    return chip;
  }

  void probe(const DriftTrial& trial, const AgedChip& chip, std::vector<drift::Correction>& corrections,
             DriftCosts& costs) {
    const auto fresh = chip_at(latest_fresh_, trial.scenario, {});
    const drift::DriftMethod& method = *trial.method->corrector;
    std::vector<TuningTile> tuning;
    for (size_t n = 0; n < kTuningTiles && method.designs.size() > 1; ++n) {
      const size_t index = n * blueprints_.size() / kTuningTiles;
      tuning.push_back({blueprints_[index], &deployed_.inputs(index)});
    }
    const size_t design =
        tune_correction(method, tuning, plan_.scenarios[trial.scenario], trial.age, plan_.reads, root_.key());
    costs.design = static_cast<double>(design);
    for (size_t index = 0; index < corrections.size(); ++index) {
      check_interrupt();
      const std::vector<float>& scales = blueprints_[index].believed->output_scales();
      const Matrix& targets = deployed_.tiles()[index].targets;
      const Stream stream = stream_of(trial.scenario, index).child(method.name);
      sim::SimulatedReader then(fresh->tiles[index], *blueprints_[index].believed, stream.child("programming"));
      const auto corrector = prepare_correction(method, design, {blueprints_[index], &deployed_.inputs(index)}, then,
                                                plan_.reads, stream.child("probes"));

      const drift::OracleError truth = [&](const drift::Correction& candidate) {
        return output_error(candidate.behind(scales).applied_to(chip.weights[index]), targets,
                            deployed_.moments(index));
      };
      sim::SimulatedReader now(chip.tiles[index], *blueprints_[index].believed,
                               stream.child(std::bit_cast<std::uint64_t>(trial.age)));
      corrections[index] = corrector->correct(now, method.oracle ? truth : drift::OracleError()).behind(scales);
      costs.phases += now.phases().forward + now.phases().transposed;
      costs.programming_reads += static_cast<double>(then.reads());
      add_reads(static_cast<double>(now.reads()), costs);
    }
  }

  /// It sends whole images through the tiles, so each position of each image counts as a read.
  void recalibrate(const nn::Images& images, const AgedChip& chip, std::vector<drift::Correction>& corrections,
                   DriftCosts& costs) const {
    const std::vector<nn::ChannelFit> fits =
        nn::fit_channels(deployed_.network(), deployed_.effective(chip.weights), images);
    for (size_t index = 0; index < corrections.size(); ++index) {
      const DeployedTile& tile = deployed_.tiles()[index];
      const auto own_rows = [&](const std::vector<float>& channels) {
        const auto first = channels.begin() + tile.placement.corner.row;
        return std::vector(first, first + tile.placement.shape.rows);
      };
      const nn::ChannelFit& fit = fits[tile.placement.layer];
      corrections[index].passes = {{.rows = own_rows(fit.gain)}};
      if (tile.placement.corner.col == 0) corrections[index].bias = own_rows(fit.bias);
      add_reads(static_cast<double>(images.count()) * tile.positions, costs);
      // Activations are positive, and have every level.
      Matrix activations(1, tile.placement.shape.cols);
      Draws draws{Stream(0)};
      for (float& level : activations.values()) level = static_cast<float>(draws.uniform());
      costs.phases +=
          static_cast<double>(images.count()) * tile.positions *
          static_cast<double>(plan_.setup.built.count_phases(Direction::Forward, activations, tile.placement.shape));
    }
  }

  static void add_reads(double reads, DriftCosts& costs) {
    costs.reads += reads;
    costs.max_reads = std::max(costs.max_reads, reads);
  }

  /// Also turns the totals of reads into means.
  void add_inference_costs(const AgedChip& chip, const std::vector<drift::Correction>& corrections,
                           DriftCosts& costs) const {
    double error = 0;
    double size = 0;
    for (size_t index = 0; index < corrections.size(); ++index) {
      const DeployedTile& tile = deployed_.tiles()[index];
      const drift::Correction& correction = corrections[index];
      costs.extra_passes = std::max<double>(costs.extra_passes, correction.extra_passes());
      costs.digital_fraction += correction.multiplications(tile.placement.shape) * tile.positions;
      error += output_error(correction.applied_to(chip.weights[index]), tile.targets, nullptr);
      size += energy(tile.targets.values());
    }
    costs.digital_fraction /= deployed_.multiplications();
    costs.weight_error = std::sqrt(error / size);
    costs.reads /= static_cast<double>(corrections.size());
    costs.phases /= static_cast<double>(corrections.size());
    costs.programming_reads /= static_cast<double>(corrections.size());
  }

  const DriftPlan& plan_;
  const DeployedNetwork& deployed_;
  Stream root_;
  std::vector<Blueprints> blueprints_;
  std::mutex mutex_;
  std::shared_ptr<AgedChip> latest_fresh_;
  std::shared_ptr<AgedChip> latest_aged_;
};

}  // namespace

std::vector<DriftOutcome> run_drift_trials(const DriftPlan& plan, const std::vector<DriftTrial>& trials,
                                           std::uint64_t seed, Executor& executor) {
  DriftBench bench(plan, seed);
  const auto records = executor.map<std::uint8_t>({.label = "correcting drift", .units = trials.size()},
                                                  [&](size_t unit) { return bench.run(trials[unit]); });
  std::vector<DriftOutcome> outcomes;
  for (const auto& record : records) {
    DriftOutcome& outcome = outcomes.emplace_back();
    std::memcpy(static_cast<void*>(&outcome.costs), record.data(), sizeof(DriftCosts));
    for (const std::uint8_t hits : std::span(record).subspan(sizeof(DriftCosts))) {
      outcome.accuracy.push_back(100 * (hits % 2));
      outcome.weight_space_accuracy.push_back(hits >= 2 ? 100 : 0);
    }
  }
  return outcomes;
}

}  // namespace fewread::studies
