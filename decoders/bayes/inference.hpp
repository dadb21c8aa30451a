#pragma once

#include "decoders/bayes/factor_graph.hpp"
#include "decoders/bayes/read_log.hpp"
#include "decoders/decoder.hpp"
#include "decoders/learning/learned_reference.hpp"
#include "decoders/learning/learner.hpp"

namespace fewread::decoders {

/// The posterior over a tile's faults, with the chip, the noise and the density of faults learned from the same reads.
class Inference {
 public:
  /// The reference must outlive it.
  Inference(const Reference& reference, const Request& request);

  /// Takes in more reads and weighs them all once, from what the earlier ones taught: enough to choose a probe.
  void add(const Readings& readings);
  /// Weighs them until the noise and the posterior stand still: what an answer needs.
  void settle();

  const Posterior& posterior() const { return posterior_; }
  const Noise& noise() const { return fit_.noise; }
  const std::vector<Line>& dead_lines() const { return log_->dead_lines(); }
  const LearnedChip& chip() const { return learner_.chip(); }
  /// The reads show that the tile differs from the reference in more than a few cells.
  bool proved_dense() const;
  /// The faults on each line, if all that difference is from faults of the largest weight's size.
  double crowd_on_line() const;
  /// One less the F1 that map() expects.
  double doubt() const;
  /// The list of cells with the highest expected F1.
  FaultMap map() const;

 private:
  struct Decision {
    size_t cells = 0;
    double expected_f1 = 0;
  };

  /// There are more faults than these reads can tell apart.
  bool crowded() const;
  Decision decide() const;
  bool uneven() const { return !line_variances_.forward.empty() || !line_variances_.transposed.empty(); }
  /// Forgets all that the reads have taught of the faults, and takes the chip as it is now known.
  void restart();
  /// Among many faults no line is quiet, so the noise seems large and hides them all. This starts from a pursuit's.
  void start_among_crowd();
  void weigh_all();
  void learn_from_graph(const Noise& assumed);
  void learn_noise();
  /// Returns whether a deviation moved enough to matter.
  bool learn_faults(Evidence evidence);

  const Reference& given_;
  bool learns_;
  Learner learner_;
  std::optional<LearnedReference> learned_;
  const Reference* reference_;  ///< one of those two
  std::optional<ReadLog> log_;
  LineWeights weights_;
  NoiseFit fit_;
  Both<std::vector<float>> line_variances_;
  int uneven_passes_ = 0;
  Prior prior_;
  std::optional<FactorGraph> graph_;
  Posterior posterior_;
  bool settled_ = false;
};

}  // namespace fewread::decoders
