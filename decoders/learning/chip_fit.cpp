#include "decoders/learning/chip_fit.hpp"

#include <algorithm>
#include <cmath>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/baselines/pursuit.hpp"
#include "decoders/bayes/noise_fit.hpp"
#include "decoders/constants.hpp"
#include "decoders/learning/learned_reference.hpp"

namespace fewread::decoders {
namespace {

/// These two bound the cost. With this many reads of a direction, the fit's error is a small part of the noise.
constexpr int kMostFittedReads = 256;
constexpr int kMostFitRounds = 8;

Matrix first_rows(const Matrix& all) { return all.block({}, {std::min(all.rows(), kMostFittedReads), all.cols()}); }

}  // namespace

ChipFit::ChipFit(const Reference& reference) : reference_(reference), weights_(weights_of(reference.cells())) {}

bool ChipFit::learn_noise(const Probes& probes, const LinearModel& model, double least_output, bool fitted) {
  const Shape shape = reference_.shape();
  LineWeights weights{std::vector<float>(shape.rows, 1), std::vector<float>(shape.cols, 1)};
  drop_loud_lines(model.left(), weights);
  const Noise before = noise_;
  noise_ = fit_noise(probes, model.left(), weights, reference_, least_output).noise;
  // A fit takes this share of the noise with it.
  const double left = fitted ? std::max(0.1, 1 - model.share_fitted()) : 1;
  noise_ = {noise_.cell / left, noise_.output / left, noise_.fixed / left};
  return std::abs(std::log(noise_.variance(shape.cols) / before.variance(shape.cols))) > kLooseTolerance / 2;
}

bool ChipFit::learn_faults(const Probes& probes, const LinearModel& model) {
  const Shape shape = reference_.shape();
  const double z = two_sided_threshold(kPursuitFalseAlarms / static_cast<double>(shape.cells()));
  // A margin keeps a cell from coming and going.
  bool changed = std::erase_if(terms_.faults, [z](const Pick& fault) { return fault.score() < 0.6 * z * z; }) > 0;
  Evidence evidence = whiten(probes, model.left(), noise_, reference_);
  std::vector<Pick> picks = pursue(evidence, z, std::min(shape.rows, shape.cols));
  std::ranges::sort(picks, std::greater<>(), &Pick::score);
  // A channel's fit holds a part of any fault that it did not know of, so a line's second pick may be only that part.
  Both<std::set<int>> taken;
  for (const Pick& pick : picks) {
    if (std::ranges::any_of(
            kDirections, [&](Direction d) { return probes[d].rows() > 0 && taken[d].contains(pick.cell.output(d)); }) ||
        std::ranges::count(terms_.faults, pick.cell, &Pick::cell) > 0)
      continue;
    for (const Direction d : kDirections) taken[d].insert(pick.cell.output(d));
    terms_.faults.push_back(pick);
    changed = true;
  }
  return changed;
}

bool ChipFit::rails_follow(const LearnedChip& chip) const {
  std::array<double, 2> likelihoods{};
  const CellModel& cells = reference_.cells();
  const Matrix gain = field_of(chip.gain_terms, reference_.shape());
  const Matrix shift = field_of(chip.shift_terms, reference_.shape());
  for (const Pick& fault : terms_.faults) {
    const double variance = fault.variance + std::pow(kErrorOfRail * fault.deviation, 2);
    for (const bool follow : {false, true}) {
      double density = kUsualOffRailShare / kOffRailRange;
      for (const StuckMode& mode : cells.modes) {
        const double plain = cells.deviation(mode, fault.cell) / reference_.top();
        const double healthy = mode.scale * cells.planes[mode.plane].forward[fault.cell] / reference_.top();
        const double moved =
            healthy * gain[fault.cell] + (cells.planes.size() == 1 ? std::abs(mode.scale) * shift[fault.cell] : 0);
        density +=
            mode.share *
            normal_density(fault.deviation - (follow ? plain * (1 + gain[fault.cell]) : plain - moved), variance);
      }
      likelihoods.at(follow ? 1 : 0) += std::log(density);
    }
  }
  return likelihoods[1] > likelihoods[0];
}

void ChipFit::refit(const Readings& readings, const Both<Matrix>& expected, float unit, LearnedChip& chip) {
  Probes probes;
  Both<LinearModel::Reads> reads;
  double step = 0;
  for (const Direction d : kDirections) {
    if (readings.probes[d].rows() == 0) continue;
    const auto usable = [&](const Matrix& all) { return first_rows(all.without_rows(chip.lost[d])); };
    probes[d] = usable(readings.probes[d]);
    reads[d] = {probes[d], usable(readings.outputs[d]), usable(expected[d]),
                chip.pinned_share[d] > 0 ? chip.pin[d] : readings.range[d]};
    reads[d].outputs *= unit;
    reads[d].range.limit *= std::abs(unit);
    reads[d].range.side *= unit < 0 ? -1 : 1;
    step = std::max<double>(step, reads[d].range.step *= std::abs(unit));
  }
  LinearModel model(std::move(reads), weights_, reference_.top(), terms_);
  // The last fit knew nothing of the newest reads, which would make the noise seem larger than it is.
  if (noise_.cell == 0) learn_noise(probes, model, step * step / 12, false);
  for (int round = 0; round < kMostFitRounds; ++round) {
    model.fit(noise_);
    const bool moved = learn_noise(probes, model, step * step / 12, true);
    if (round + 1 == kMostFitRounds || (!learn_faults(probes, model) && !moved)) break;
  }
  terms_.describe(chip);
  chip.rails_follow = chip.has_field() && rails_follow(chip);
}

}  // namespace fewread::decoders
