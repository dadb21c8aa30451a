#include "decoders/bayes/inference.hpp"

#include <algorithm>
#include <cmath>

#include "decoders/bayes/line_noise.hpp"

namespace fewread::decoders {
namespace {

constexpr int kMostPasses = 8;
/// In the variance. A likelihood ratio of 9 nats moves by 9 times this.
constexpr double kNoiseTolerance = 0.025;
constexpr float kSure = 0.9F;
/// Unless this many cells are likelier stuck than not, a list that expects less than this F1 holds only cells of at
/// least this probability.
constexpr size_t kPlainFaults = 5;
constexpr double kLeastUsefulF1 = 0.6;
constexpr float kPlainProbability = 0.85F;
/// The share of faults that stick off the rails starts here, with the weight of this many faults.
constexpr double kUsualOffRailShare = 0.02;
constexpr double kOffRailPriorFaults = 16;

/// The fixed variance of a cell past which a tile is not sparse. A spread that the reference predicts is no fault.
double dense_variance(const Reference& reference) {
  return std::pow(kDenseSpread * reference.top(), 2) + 2 * std::pow(reference.spread(), 2);
}

}  // namespace

Inference::Inference(const Reference& reference, const Request& request)
    : reference_(reference),
      log_(reference),
      prior_{.reference = &reference,
             .visible = static_cast<float>(request.visible),
             .off_rail_share = kUsualOffRailShare} {
  for (const Direction d : kDirections) weights_[d].assign(reference.shape().outputs(d), 1);
}

void Inference::add(const Readings& readings) {
  const bool first = !graph_;
  log_.add(readings);
  learn_noise();
  if (first) {
    for (const Direction d : kDirections)
      prior_.faults = std::max(prior_.faults, static_cast<double>(std::ranges::count(weights_[d], 0)));
    prior_.faults = std::min(prior_.faults, 0.25 * static_cast<double>(reference_.shape().cells()));
  }
  weigh_all();
}

void Inference::weigh_all() {
  const Noise before = fit_.noise;
  Evidence evidence = whiten(log_.probes(), log_.residuals(), fit_.noise, reference_);
  evidence.set_variances(line_variances_);
  graph_.emplace(std::move(evidence), prior_);
  learn_from_graph(before);
}

void Inference::learn_from_graph(const Noise& assumed) {
  const double faults_before = prior_.faults;
  const size_t dead_before = dead_lines().size();
  posterior_ = graph_->posterior();
  const bool moved = learn_faults(graph_->evidence());
  learn_noise();
  const auto changed = [&](double drive) {
    return std::abs(std::log(fit_.noise.variance(drive) / assumed.variance(drive)));
  };
  const double dense = changed(reference_.shape().cols);
  settled_ = (!moved && dead_lines().size() == dead_before && dense < kNoiseTolerance && changed(4) < 0.2 &&
              prior_.faults < 2 * faults_before + 2) ||
             (proved_dense() && dense < 0.1);
}

void Inference::settle() {
  for (int pass = 1; pass < kMostPasses && !settled_; ++pass) weigh_all();
  if (proved_dense()) return;
  graph_->converge();
  learn_from_graph(fit_.noise);
}

void Inference::learn_noise() {
  const Both<Matrix> left = log_.refit(prior_, weights_, fit_.noise);
  if (uneven()) {
    // Loud lines are then part of the noise, not outliers from it.
    for (const Direction d : kDirections) std::ranges::fill(weights_[d], 1);
  }
  fit_ = fit_noise(log_.probes(), left, weights_, reference_, log_.least_output(), uneven());
  prior_.wander = fit_.wander / std::pow(reference_.top(), 2);
}

bool Inference::learn_faults(Evidence evidence) {
  prior_.faults = posterior_.faults;
  prior_.sure.clear();
  double off_rail = 0;
  double stuck = 0;
  for (const Candidate& candidate : posterior_.candidates) {
    off_rail += candidate.probability * candidate.off_rail;
    stuck += candidate.probability;
    if (candidate.probability > kSure) prior_.sure.push_back(candidate);
  }
  prior_.off_rail_share =
      std::clamp((off_rail + kOffRailPriorFaults * kUsualOffRailShare) / (stuck + kOffRailPriorFaults),
                 kUsualOffRailShare / 10, 0.9);

  for (const Direction d : kDirections) weights_[d] = posterior_.lines[d].faults;
  for (const Candidate& sure : prior_.sure) {
    evidence.subtract(sure.cell, sure.deviation);
    for (const Direction d : kDirections) weights_[d][sure.cell.output(d)] -= sure.probability;
  }
  for (const Direction d : kDirections) {
    for (float& weight : weights_[d]) weight = std::clamp(1 - weight, 0.02F, 1.0F);
  }

  // Least squares for the cells that are off the rails, by coordinate descent.
  bool moved = false;
  for (int sweep = 0; sweep < 8; ++sweep) {
    for (Candidate& sure : prior_.sure) {
      if (sure.off_rail < 0.5) continue;
      const float strength = evidence.strength(sure.cell) + 1;
      const auto step = static_cast<float>(evidence.correlation(sure.cell) / strength);
      sure.deviation += step;
      evidence.subtract(sure.cell, step);
      moved = moved || step * step * strength > 2;
    }
  }

  // A line's noise is judged with its plainest faults taken out. Cells that merely wandered belong to it.
  for (const Candidate& candidate : posterior_.candidates) {
    if (candidate.probability > 0.5 && candidate.probability <= kSure)
      evidence.subtract(candidate.cell, candidate.deviation);
  }
  const bool was_uneven = uneven();
  line_variances_ = line_variances(evidence, was_uneven);
  return moved || uneven() != was_uneven || (uneven() && ++uneven_passes_ < 3);
}

bool Inference::proved_dense() const {
  if (!dead_lines().empty() && log_.probes().forward.rows() + log_.probes().transposed.rows() == 0) return true;
  return fit_.fixed_low > dense_variance(reference_);
}

bool Inference::crowded() const {
  double outputs = 0;
  for (const Direction d : kDirections) outputs += static_cast<double>(log_.residuals()[d].values().size());
  double faults = 0;
  for (const Candidate& candidate : posterior_.candidates) faults += candidate.probability;
  return too_crowded(faults, outputs, reference_.shape());
}

Inference::Decision Inference::decide() const {
  // Reporting nothing scores 1 on a clean tile and 0 on any other. The thin faults are negative binomial.
  Decision best{.expected_f1 = std::pow(1 - posterior_.unseen_share / (1 + kFaultsRate), kFaultsShape)};
  Both<std::vector<float>> listed{std::vector<float>(reference_.shape().rows),
                                  std::vector<float>(reference_.shape().cols)};
  for (const Candidate& candidate : posterior_.candidates) {
    for (const Direction d : kDirections) listed[d][candidate.cell.output(d)] += candidate.probability;
  }
  Both<double> clean{1, 1};
  for (const Direction d : kDirections) {
    for (const float faults : listed[d]) clean[d] *= std::max(0.0F, 1 - faults);
  }
  best.expected_f1 *= std::min(clean.forward, clean.transposed);

  const bool plainly_faulty =
      posterior_.candidates.size() >= kPlainFaults && posterior_.candidates[kPlainFaults - 1].probability > 0.5;
  double hits = 0;
  for (size_t count = 1;
       count <= posterior_.candidates.size() && posterior_.candidates[count - 1].probability >= kRankedProbability;
       ++count) {
    hits += posterior_.candidates[count - 1].probability;
    // Given a hit, the tile holds at least that one fault.
    const double f1 =
        2 * hits / (static_cast<double>(count) + std::max(posterior_.visible_faults, posterior_.thin_faults + 1));
    // Weak reads cannot tell a clean tile from one with several faint signs, and a list of guesses then harms the
    // first.
    if (!plainly_faulty && f1 < kLeastUsefulF1 && posterior_.candidates[count - 1].probability < kPlainProbability)
      continue;
    if (f1 > best.expected_f1) best = {count, f1};
  }
  return best;
}

double Inference::doubt() const {
  if (crowded()) return 1;
  // An empty list is right by the prior alone, so it is held to the share of faults that the reads could have missed.
  const Decision decision = decide();
  return std::max(1 - decision.expected_f1, decision.cells == 0 ? std::min(1.0, 4 * posterior_.unseen_share) : 0);
}

FaultMap Inference::map() const {
  const double top = reference_.top();
  // Residuals that large are taken for faults unless the reads show them to be fresh noise.
  if (proved_dense() || fit_.fixed_high > dense_variance(reference_) || crowded()) return {.sparse = false};
  FaultMap map{.lines = dead_lines()};
  std::ranges::sort(map.lines);
  const size_t reported = decide().cells;
  for (size_t c = 0; c < posterior_.candidates.size(); ++c) {
    const Candidate& candidate = posterior_.candidates[c];
    (c < reported ? map.cells : map.doubtful)
        .push_back(
            {candidate.cell, static_cast<float>(candidate.deviation * top), std::min(candidate.probability, 1.0F)});
  }
  for (const Candidate& shorted : log_.shorts()) {
    for (auto* suspects : {&map.cells, &map.doubtful})
      std::erase_if(*suspects, [&](const Suspect& suspect) { return suspect.cell == shorted.cell; });
    map.cells.push_back({shorted.cell, static_cast<float>(shorted.deviation * top), 1});
  }
  return map;
}

}  // namespace fewread::decoders
