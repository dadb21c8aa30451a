#include "decoders/bayes/factor_graph.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/statistics.hpp"
#include "core/vector_math.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

constexpr int kFirstSweeps = 2;
constexpr int kMostSweeps = 10;
constexpr float kLargestMessage = 30;

std::vector<float> joint_correlations(const Evidence& evidence, Line line) {
  const Direction d = line.sensed;
  std::vector<float> sums(evidence.shape.inputs(d));
  add_combination(sums, evidence.probes[d], evidence.residuals[d], line.index);
  add_combination(sums, evidence.residuals[opposite(d)], evidence.probes[opposite(d)], line.index);
  return sums;
}

std::vector<float> joint_strengths(const Evidence& evidence, Line line) {
  std::vector<float> sums = evidence.crossing_strengths(line.sensed, line.index);
  add_scaled(sums, evidence.precision(line.sensed, line.index), evidence.drive[line.sensed]);
  return sums;
}

}  // namespace

FactorGraph::FactorGraph(Evidence evidence, Prior prior)
    : evidence_(std::move(evidence)), prior_(std::move(prior)), unexplained_(evidence_), faults_(prior_.faults) {
  const CellModel& model = prior_.reference->cells();

  for (const StuckMode& mode : model.modes) {
    rails_.push_back({mode, static_cast<float>(std::log(mode.share * (1 - prior_.off_rail_share)))});
  }
  for (const Candidate& sure : prior_.sure) unexplained_.subtract(sure.cell, sure.deviation);
  for (const Direction d : kDirections) {
    quiet_[d].assign(evidence_.shape.outputs(d), 1);
    thin_[d] = Doubts(evidence_.shape.outputs(d));
  }
  for (const Direction d : kDirections) {
    if (!sensed(d)) continue;
    const double limit = chi_square_threshold(evidence_.probes[d].rows(), kChanceOfLoudNoise);
    const std::vector<float> energies = column_energies(evidence_.residuals[d], evidence_.shape.outputs(d));
    for (int line = 0; line < std::ssize(energies); ++line) {
      if (energies[line] > limit * evidence_.precision(d, line)) wake({d, line});
    }
  }
  weigh_quiet_cells();

  sweep();
  const Posterior first = sums(false);
  faults_ = first.faults;
  for (const Direction d : kDirections) {
    for (int line = 0; line < std::ssize(quiet_[d]); ++line) {
      if (first.lines[d].faults[line] - thin_[d].faults[line] > 2 * kWakingProbability) wake({d, line});
    }
  }
  while (sweeps_ < kFirstSweeps && coupled()) sweep();
}

void FactorGraph::converge() {
  faults_ = sums(false).faults;
  for (const Direction d : kDirections) {
    for (Node& node : nodes_[d]) node.stale = true;
  }
  sweeps_ = std::max(sweeps_, kFirstSweeps);
  while (sweeps_ < kMostSweeps && sweep()) {
  }
}

float FactorGraph::log_density() const {
  return static_cast<float>(std::log(faults_ / static_cast<double>(evidence_.shape.cells())));
}

/// The off-rail hypothesis takes the least-squares deviation, and pays for that freedom by Laplace's approximation.
void FactorGraph::place_off_rail(Node& node) const {
  const Line line = node.factor.line;
  const std::vector<float> left = joint_correlations(unexplained_, line);
  const std::span<float> deviations = node.factor.deviations.row(modes() - 1);
  const std::vector<float> strengths = joint_strengths(evidence_, line);
  const auto share = static_cast<float>(prior_.off_rail_share * std::sqrt(2 * std::numbers::pi) / kOffRailRange);
  node.off_rail_prior.resize(left.size());
  for (size_t j = 0; j < left.size(); ++j) {
    deviations[j] = std::clamp(left[j] / (strengths[j] + 1 / (kOffRailRange * kOffRailRange)), -2 * kOffRailRange,
                               2 * kOffRailRange);
    node.off_rail_prior[j] = share / std::sqrt(strengths[j] + 1);
  }
  log_in_place(node.off_rail_prior);
  for (const Candidate& sure : prior_.sure) {
    if (line.holds(sure.cell)) deviations[sure.cell.input(line.sensed)] += sure.deviation;
  }
}

void FactorGraph::wake(Line line) {
  const Direction d = line.sensed;
  if (!sensed(d) || quiet_[d][line.index] == 0) return;
  quiet_[d][line.index] = 0;
  Node& node = nodes_[d].emplace_back(Node{LineFactor(evidence_, line, modes())});
  LineFactor& factor = node.factor;
  place_off_rail(node);
  const size_t inputs = factor.correlations.size();
  std::vector<float> crossing(inputs);
  add_combination(crossing, evidence_.residuals[opposite(d)], evidence_.probes[opposite(d)], line.index);
  const std::vector<float> zeros(inputs);
  const std::vector<float> strengths = evidence_.crossing_strengths(d, line.index);
  for (int mode = 0; mode < modes(); ++mode) {
    const bool on_rail = mode + 1 < modes();
    if (on_rail) {
      const RailDeviations rail = prior_.deviations(rails_[mode].mode, line, scratch_);
      std::ranges::fill(factor.deviations.row(mode), rail.offset);
      add_scaled(factor.deviations.row(mode), rail.slope, rail.values);
    }
    weigh_hypotheses(factor.log_weights.row(mode), on_rail ? rails_[mode].log_share : 0,
                     on_rail ? zeros : node.off_rail_prior, factor.deviations.row(mode), {crossing, strengths});
  }
  const auto soften = [&](Node& receiver, int input) {
    for (int mode = 0; mode < modes(); ++mode) {
      const float prior = log_prior(receiver, mode, input);
      float& weight = receiver.factor.log_weights(mode, input);
      weight = std::clamp(weight, prior - kFirstMessage, prior + kFirstMessage);
    }
  };
  for (Node& other : nodes_[opposite(d)]) {
    soften(node, other.factor.line.index);
    soften(other, line.index);
  }
}

/// Visits the cells whose lines are both quiet, wakes the lines of any that stands out, and sums the rest.
void FactorGraph::weigh_quiet_cells() {
  const Direction d = sensed(Direction::Forward) ? Direction::Forward : Direction::Transposed;
  const Direction across = opposite(d);
  const float density = log_density();
  LineCorrelations correlations(evidence_, d);
  const std::vector<float> ones(evidence_.shape.inputs(d), 1);
  std::vector<LoneRail> rails(rails_.size());
  std::vector<std::vector<float>> scratches(rails_.size());
  Doubts crossing(ones.size());
  QuietLine cells{
      .rails = rails,
      .drives = evidence_.drive[d].data(),
      .precisions = evidence_.precisions[across].empty() ? ones.data() : evidence_.precisions[across].data(),
      .mask = quiet_[across].data(),
      // An off-rail fault of this score has about the waking probability.
      .loud_score = static_cast<float>(2 * (std::log(kWakingProbability / prior_.off_rail_share) - density)),
      .loud_odds = kWakingProbability};
  for (int line = 0; line < evidence_.shape.outputs(d); ++line) {
    if (quiet_[d][line] == 0) continue;
    cells.correlations = correlations.of(line);
    for (size_t r = 0; r < rails.size(); ++r) {
      const RailDeviations own = prior_.deviations(rails_[r].mode, {d, line}, scratches[r]);
      rails[r] = {density + rails_[r].log_share, own.offset, own.slope, own.values.data()};
    }
    cells.own = evidence_.precision(d, line);
    cells.crossing = evidence_.drive[across][line];
    cells.visible = prior_.visible_on({d, line});
    const QuietSums sums = weigh_quiet_line(cells, thin_[across], crossing);
    if (sums.loudest >= 0) {
      wake({d, line});
      wake({across, sums.loudest});
      continue;
    }
    std::swap(thin_[across], crossing);
    thin_[d].add(line, sums.doubt);
    thin_any_ += sums.any_faults;
    thin_visible_ += sums.doubt.faults;
  }
}

bool FactorGraph::sweep() {
  // The outlier term stands for the chance of several faults on a line.
  const double per_line = faults_ / std::sqrt(static_cast<double>(evidence_.shape.cells()));
  const auto log_outlier = static_cast<float>(2 * std::log(std::min(1.0, per_line)));
  bool any = false;
  for (const Direction d : kDirections) {
    for (Node& node : nodes_[d]) {
      if (!std::exchange(node.stale, false)) continue;
      any = true;
      node.factor.update(log_density(), log_outlier);
      send(node);
    }
  }
  ++sweeps_;
  return any;
}

void FactorGraph::send(const Node& node) {
  const LineFactor& factor = node.factor;
  const int own = factor.line.index;
  const float density = log_density();
  const float damping = sweeps_ < kFirstSweeps ? 0 : kDamping;
  std::deque<Node>& others = nodes_[opposite(factor.line.sensed)];
  messages_.resize(others.size() * modes());
  auto message = messages_.begin();
  for (const Node& other : others) {
    for (int mode = 0; mode < modes(); ++mode)
      *message++ = std::max(factor.odds(mode, other.factor.line.index), 1e-36F);
  }
  log_in_place(messages_);
  message = messages_.begin();
  for (Node& other : others) {
    const int crossing = other.factor.line.index;
    float here = 0;
    float there = 0;
    for (int mode = 0; mode < modes(); ++mode) {
      const float ratio =
          std::clamp(*message++ - factor.log_weights(mode, crossing) - density, -kLargestMessage, kLargestMessage);
      float& weight = other.factor.log_weights(mode, own);
      weight = damping * weight + (1 - damping) * (log_prior(other, mode, own) + ratio);
      here += factor.odds(mode, crossing);
    }
    if (other.stale) continue;
    for (int mode = 0; mode < modes(); ++mode) there += other.factor.odds(mode, own);
    other.stale = std::abs(1 / (1 + here) - 1 / (1 + there)) > kDisagreement;
  }
}

}  // namespace fewread::decoders
