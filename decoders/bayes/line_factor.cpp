#include "decoders/bayes/line_factor.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <ranges>
#include <utility>

#include "core/vector_math.hpp"
#include "decoders/bayes/kernels.hpp"
#include "decoders/constants.hpp"
#include "decoders/line_kernels.hpp"

namespace fewread::decoders {
namespace {

constexpr float kNever = -1e30F;
constexpr size_t kMostFaultsOnLine = 10;

}  // namespace

/// The contexts of one update. It is reused from line to line.
struct LineFactor::Workspace {
  struct Context {
    Configuration faults;
    Matrix logs;  ///< of the configurations that add one hypothesis
    float top = kNever;
    int top_index = 0;
  };

  std::deque<Context> pool;
  size_t used = 0;
  float log_density = 0;
  Configuration best;
  float best_log = 0;
  std::vector<float> correlations;
  std::vector<float> without;
  std::vector<float> ranks;
  Matrix fit;

  auto contexts() { return std::ranges::subrange(pool.begin(), pool.begin() + static_cast<std::ptrdiff_t>(used)); }

  static Configuration extended(const Context& context, int index) {
    Configuration faults = context.faults;
    const Hypothesis added{index / context.logs.cols(), index % context.logs.cols()};
    faults.insert(std::ranges::upper_bound(faults, added), added);
    return faults;
  }

  /// The largest log weight among configurations of this many faults.
  float top_of_size(size_t size) {
    float top = kNever;
    for (const Context& context : contexts())
      top = context.faults.size() + 1 == size ? std::max(top, context.top) : top;
    return top;
  }

  /// Up to `count` configurations of this many faults that best suit a line with yet another fault. That one acts as
  /// noise, so their likelihood counts only `trust` times as much as their log weights.
  std::vector<Configuration> promising(size_t size, int count, const Matrix& log_weights, float trust) {
    std::vector<const Context*> parents;
    for (const Context& context : contexts()) {
      if (context.faults.size() + 1 == size) parents.push_back(&context);
    }
    const size_t each = log_weights.values().size();
    ranks.resize(parents.size() * each);
    std::vector<int> tops(parents.size());
    for (size_t p = 0; p < parents.size(); ++p) {
      float base = 0;
      for (const auto [mode, input] : parents[p]->faults) base += log_weights(mode, input);
      const std::span own = std::span(ranks).subspan(p * each, each);
      std::ranges::fill(own, (1 - trust) * base);
      add_scaled(own, trust, parents[p]->logs.values());
      add_scaled(own, 1 - trust, log_weights.values());
      tops[p] = arg_max(own);
    }
    std::vector<Configuration> found;
    while (std::ssize(found) < count && !parents.empty()) {
      const size_t p = std::ranges::max(std::views::iota(size_t{0}, parents.size()), {},
                                        [&](size_t q) { return ranks[q * each + tops[q]]; });
      if (parents[p]->logs.values()[tops[p]] < kNever / 2) break;
      found.push_back(extended(*parents[p], tops[p]));
      ranks[p * each + tops[p]] = 2 * kNever;
      tops[p] = arg_max(std::span(ranks).subspan(p * each, each));
    }
    return found;
  }
};

LineFactor::LineFactor(const Evidence& evidence, Line of_line, int modes)
    : line(of_line),
      correlations(evidence.shape.inputs(line.sensed)),
      deviations(modes, static_cast<int>(correlations.size())),
      log_weights(deviations.shape()),
      odds(deviations.shape()),
      evidence_(&evidence),
      precision_(evidence.precision(line.sensed, line.index)),
      strengths_(evidence.own_strengths(line.sensed, line.index)) {
  const Matrix& probes = evidence.probes[line.sensed];
  const Matrix& residuals = evidence.residuals[line.sensed];
  add_combination(correlations, probes, residuals, line.index);
  // Two or three faults of ordinary size add about twice a probe's mean square entry to its output's variance.
  float drive = 0;
  for (int p = 0; p < probes.rows(); ++p) {
    const float mean_square = precision_ * energy(probes.row(p)) / static_cast<float>(probes.cols());
    const float variance = 1 + kOutlierPower * mean_square;
    broad_fit_ += 0.5F * (residuals(p, line.index) * residuals(p, line.index) / precision_ * (1 - 1 / variance) -
                          std::log(variance));
    drive += mean_square;
  }
  drive /= static_cast<float>(probes.rows());
  trust_ = 1 / (1 + 2 * kOutlierPower * drive);
  // In weak reads the listed configurations leave little out, and the outlier term would only count them twice.
  broad_fit_ += 2 * std::log(drive / (drive + kWeakDrive) + 1e-9F);
}

void LineFactor::expand(const Configuration& context, Workspace& work) const {
  if (std::ranges::find(work.contexts(), context, &Workspace::Context::faults) != work.contexts().end()) return;
  const Matrix& probes = evidence_->probes[line.sensed];
  if (work.used == work.pool.size()) work.pool.emplace_back();
  Workspace::Context& added = work.pool[work.used];
  added.faults = context;
  if (added.logs.shape() != deviations.shape()) added.logs = Matrix(deviations.shape());

  double base = 0;
  work.correlations = correlations;
  if (!context.empty()) {
    if (work.fit.rows() != probes.rows()) work.fit = Matrix(probes.rows(), 1);
    for (int p = 0; p < probes.rows(); ++p) {
      float fit = 0;
      for (const auto [mode, input] : context) fit += deviations(mode, input) * probes(p, input);
      base += fit * (evidence_->residuals[line.sensed](p, line.index) - 0.5 * precision_ * fit);
      work.fit(p, 0) = -precision_ * fit;
    }
    for (const auto [mode, input] : context) base += log_weights(mode, input) + work.log_density;
    add_combination(work.correlations, probes, work.fit, 0);
  }
  const Signal signal{work.correlations, strengths_};
  for (int mode = 0; mode < deviations.rows(); ++mode) {
    weigh_hypotheses(added.logs.row(mode), static_cast<float>(base) + work.log_density, log_weights.row(mode),
                     deviations.row(mode), signal);
    for (const Hypothesis taken : context) added.logs(mode, taken.input) = kNever;
  }
  // A configuration that an earlier context already reaches is counted there.
  for (const Workspace::Context& other : work.contexts()) {
    if (other.faults.size() != context.size()) continue;
    const auto foreign = [&](Hypothesis fault) { return !std::ranges::binary_search(context, fault); };
    if (std::ranges::count_if(other.faults, foreign) != 1) continue;
    const Hypothesis shared = *std::ranges::find_if(other.faults, foreign);
    added.logs(shared.mode, shared.input) = kNever;
  }
  added.top_index = arg_max(added.logs.values());
  added.top = added.logs.values()[added.top_index];
  if (added.top > work.best_log) {
    work.best = Workspace::extended(added, added.top_index);
    work.best_log = added.top;
  }
  ++work.used;
}

void LineFactor::explore(Workspace& work, float outlier) const {
  const auto expand_all = [&](const std::vector<Configuration>& contexts) {
    for (const Configuration& context : contexts) expand(context, work);
  };
  // With every subset that lacks one fault, each of the faults is weighed against its rivals.
  const auto expand_around = [&](const Configuration& faults) {
    for (size_t left_out = 0; left_out < faults.size(); ++left_out) {
      Configuration rest = faults;
      rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(left_out));
      expand(rest, work);
    }
    if (faults.size() < kMostFaultsOnLine) expand(faults, work);
  };
  expand({}, work);
  if (work.top_of_size(1) < -kWithinReach && outlier < -kWithinReach) return;
  expand(Workspace::extended(work.pool[0], work.pool[0].top_index), work);
  if (best_.size() > 1) expand_around(best_);

  const auto unsettled = [&](size_t size) {
    return std::max(work.top_of_size(size), outlier) > work.best_log - kWithinReach;
  };
  for (size_t size = 1; size < kMostFaultsOnLine && unsettled(size + 1); ++size) {
    if (size > 2 && work.top_of_size(size) < work.best_log - kWithinReach) break;
    expand_all(work.promising(size, size == 1 ? kWideSingles : 1, log_weights, trust_));
  }
  for (Configuration before; before != work.best;) expand_around(before = work.best);
}

void LineFactor::marginalise(Workspace& work, float outlier) {
  const float shift = -std::max(work.best_log, outlier);
  const int modes = deviations.rows();
  const int inputs = deviations.cols();
  std::ranges::fill(odds.values(), 0);

  // The cells of the best configuration may hold nearly all the weight, and the weight without them would be lost in a
  // subtraction. So it is summed on its own, in doubles.
  const Configuration& special = work.best;
  const double nothing = std::exp(static_cast<double>(shift));
  std::vector<double> without(special.size(), nothing);
  double total = nothing;
  std::vector<double> own(special.size());
  for (Workspace::Context& context : work.contexts()) {
    for (size_t s = 0; s < special.size(); ++s) {
      own[s] = 0;
      for (int mode = 0; mode < modes; ++mode) {
        const float weight =
            std::exp(std::max(-80.0F, std::exchange(context.logs(mode, special[s].input), kNever) + shift));
        odds(mode, special[s].input) += weight;
        own[s] += weight;
      }
    }
    const double rest = context.top + shift < -70 ? 0 : add_exponentials(odds.values(), context.logs.values(), shift);
    double all = rest;
    for (size_t s = 0; s < special.size(); ++s) {
      all += own[s];
      if (std::ranges::count(context.faults, special[s].input, &Hypothesis::input) > 0) continue;
      without[s] += rest;
      for (size_t other = 0; other < special.size(); ++other) without[s] += other == s ? 0 : own[other];
    }
    for (const auto [mode, input] : context.faults) odds(mode, input) += static_cast<float>(all);
    total += all;
  }

  work.without.assign(inputs, static_cast<float>(total));
  for (int mode = 0; mode < modes; ++mode) add_scaled(work.without, -1, odds.row(mode));
  const float least = static_cast<float>(total) * 1e-6F;
  for (float& weight : work.without) weight = std::max(weight, least);
  for (size_t s = 0; s < special.size(); ++s) work.without[special[s].input] = static_cast<float>(without[s]);

  const float outlier_weight = std::exp(std::max(outlier + shift, -55.0F));
  add_exponentials(odds.values(), log_weights.values(), std::log(outlier_weight) + work.log_density);
  for (float& weight : work.without) weight = 1 / (weight + outlier_weight);
  for (int mode = 0; mode < modes; ++mode) {
    float* row = odds.row(mode).data();
    for (int j = 0; j < inputs; ++j) row[j] *= work.without[j];
  }
}

void LineFactor::update(float log_density, float log_outlier) {
  static thread_local Workspace work;
  work.used = 0;
  work.log_density = log_density;
  work.best.clear();
  work.best_log = 0;
  explore(work, log_outlier + broad_fit_);
  marginalise(work, log_outlier + broad_fit_);
  best_ = work.best;
}

}  // namespace fewread::decoders
