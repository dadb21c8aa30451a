#include "decoders/bayes/inference.hpp"

#include <algorithm>
#include <cmath>

#include <utility>
#include "decoders/bayes/crowd.hpp"
#include "decoders/bayes/line_noise.hpp"
#include "decoders/bayes/tail.hpp"
#include "decoders/constants.hpp"

namespace fewread::decoders {
namespace {

constexpr int kMostPasses = 8;

/// The fixed variance of a cell past which a tile is not sparse. A spread that the reference predicts is no fault.
double dense_variance(const Reference& reference) {
  return std::pow(kDenseSpread * reference.top(), 2) + 2 * std::pow(reference.spread(), 2);
}

}  // namespace

Inference::Inference(const Reference& reference, const Request& request)
    : given_(reference),
      learns_(!request.chip_known),
      learner_(reference),
      reference_(&reference),
      prior_{.visible = static_cast<float>(request.visible)} {
  restart();
}

void Inference::restart() {
  graph_.reset();
  reference_ = chip().has_field() ? &learned_.emplace(given_, chip()) : &given_;
  log_.emplace(*reference_);
  prior_ = {.reference = reference_, .visible = prior_.visible, .off_rail_share = kUsualOffRailShare};
  for (const Direction d : kDirections) weights_[d].assign(given_.shape().outputs(d), 1);
  line_variances_ = {};
  uneven_passes_ = 0;
}

void Inference::add(const Readings& readings) {
  const Both<Matrix> expected = expected_of(readings.probes, given_);
  const bool had_learned = chip().any();
  if (learns_) learner_.add(readings, expected);
  if (had_learned || chip().any()) {
    restart();
    log_->add(calibrated(learner_.readings(), given_, chip()));
  } else {
    log_->add(readings, expected);
  }
  const bool first = !graph_;
  if (first && log_->clipped()) {
    // Clipped outputs are filled in by the noise, so that comes first.
    const LineWeights all = weights_;
    learn_noise();
    weights_ = all;
  }
  learn_noise();
  if (first) {
    for (const Direction d : kDirections)
      prior_.faults = std::max(prior_.faults, static_cast<double>(std::ranges::count(weights_[d], 0)));
    prior_.faults = std::min(prior_.faults, kMostFaultyShare * static_cast<double>(reference_->shape().cells()));
  }
  if (proved_dense() || fit_.fixed_high > dense_variance(*reference_)) start_among_crowd();
  weigh_all();
}

void Inference::start_among_crowd() {
  std::vector<Candidate> faults = find_crowd(log_->probes(), log_->residuals(), *reference_);
  if (faults.empty()) return;
  prior_.faults = static_cast<double>(faults.size());
  prior_.sure = std::move(faults);
  for (const Direction d : kDirections) std::ranges::fill(weights_[d], 1);
  line_variances_ = {};
  learn_noise();
}

void Inference::weigh_all() {
  const Noise before = fit_.noise;
  Evidence evidence = whiten(log_->probes(), log_->residuals(), fit_.noise, *reference_);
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
  const double dense = changed(reference_->shape().cols);
  settled_ = (!moved && dead_lines().size() == dead_before && dense < kNoiseTolerance && changed(4) < kLooseTolerance &&
              prior_.faults < 2 * faults_before + 2) ||
             (proved_dense() && dense < kLooseTolerance);
}

void Inference::settle() {
  for (int pass = 1; pass < kMostPasses && !settled_; ++pass) weigh_all();
  if (proved_dense()) return;
  graph_->converge();
  learn_from_graph(fit_.noise);
}

void Inference::learn_noise() {
  const Both<Matrix> left = log_->refit(prior_, weights_, fit_.noise);
  if (uneven()) {
    // Loud lines are then part of the noise, not outliers from it.
    for (const Direction d : kDirections) std::ranges::fill(weights_[d], 1);
  }
  fit_ = fit_noise(log_->probes(), left, weights_, *reference_, log_->least_output(), uneven());
  prior_.wander = fit_.wander / std::pow(reference_->top(), 2);
}

bool Inference::learn_faults(Evidence evidence) {
  prior_.faults = posterior_.faults;
  const double tail_before = std::exchange(prior_.tail, learn_tail(posterior_, evidence, prior_));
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
    for (float& weight : weights_[d]) weight = std::clamp(1 - weight, kLeastLineWeight, 1.0F);
  }

  // Least squares for the cells that are off the rails, by coordinate descent.
  bool moved = std::abs(std::log(prior_.tail / tail_before)) > kLooseTolerance;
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
  if (!dead_lines().empty() && log_->probes().forward.rows() + log_->probes().transposed.rows() == 0) return true;
  return fit_.fixed_low > dense_variance(*reference_);
}

double Inference::crowd_on_line() const {
  const Shape shape = reference_->shape();
  return (fit_.noise.cell + fit_.noise.fixed) / std::pow(reference_->top(), 2) * std::max(shape.rows, shape.cols) +
         static_cast<double>(prior_.sure.size()) / std::min(shape.rows, shape.cols);
}

bool Inference::crowded() const {
  double outputs = 0;
  for (const Direction d : kDirections) outputs += static_cast<double>(log_->residuals()[d].values().size());
  double faults = 0;
  for (const Candidate& candidate : posterior_.candidates) faults += candidate.probability;
  return too_crowded(faults, outputs, reference_->shape()) && !beyond_chance(prior_.sure, graph_->evidence(), true);
}

Inference::Decision Inference::decide() const {
  // Reporting nothing scores 1 on a clean tile and 0 on any other. The thin faults are negative binomial.
  Decision best{.expected_f1 = std::pow(1 - posterior_.unseen_share / (1 + kFaultsRate), kFaultsShape)};
  Both<std::vector<float>> listed{std::vector<float>(reference_->shape().rows),
                                  std::vector<float>(reference_->shape().cols)};
  for (const Candidate& candidate : posterior_.candidates) {
    for (const Direction d : kDirections) listed[d][candidate.cell.output(d)] += candidate.probability;
  }
  Both<double> clean{1, 1};
  for (const Direction d : kDirections) {
    for (const float faults : listed[d]) clean[d] *= std::max(0.0F, 1 - faults);
  }
  best.expected_f1 *= std::min(clean.forward, clean.transposed);

  const bool plainly_faulty =
      std::ssize(posterior_.candidates) >= kPlainFaults && posterior_.candidates[kPlainFaults - 1].probability > 0.5;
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
  return std::max(1 - decision.expected_f1,
                  decision.cells == 0 ? std::min(1.0, kDoubtOfEmptyList * posterior_.unseen_share) : 0);
}

FaultMap Inference::map() const {
  const double top = reference_->top();
  // Residuals that large are taken for faults unless the reads show them to be fresh noise.
  if (proved_dense() || fit_.fixed_high > dense_variance(*reference_) || crowded())
    return {.sparse = false, .chip = chip()};
  FaultMap map{.lines = dead_lines(), .chip = chip()};
  std::ranges::sort(map.lines);
  const size_t reported = decide().cells;
  for (size_t c = 0; c < posterior_.candidates.size(); ++c) {
    const Candidate& candidate = posterior_.candidates[c];
    (c < reported ? map.cells : map.doubtful)
        .push_back(
            {candidate.cell, static_cast<float>(candidate.deviation * top), std::min(candidate.probability, 1.0F)});
  }
  for (const Candidate& shorted : log_->shorts()) {
    for (auto* suspects : {&map.cells, &map.doubtful})
      std::erase_if(*suspects, [&](const Suspect& suspect) { return suspect.cell == shorted.cell; });
    map.cells.push_back({shorted.cell, static_cast<float>(shorted.deviation * top), 1});
  }
  return map;
}

}  // namespace fewread::decoders
