#pragma once

#include <deque>
#include <vector>

#include "decoders/bayes/line_factor.hpp"
#include "decoders/bayes/posterior.hpp"

namespace fewread::decoders {

/// Belief propagation between the rows' forward reads and the columns' transposed reads.
/// Most lines are quiet: their message is that of a lone fault, in closed form, and they keep no state.
class FactorGraph {
 public:
  /// Runs the first sweeps, which are enough to learn the noise and to choose a probe.
  FactorGraph(Evidence evidence, Prior prior);
  FactorGraph(const FactorGraph&) = delete;
  FactorGraph& operator=(const FactorGraph&) = delete;

  /// Sweeps on until the rows and the columns agree.
  void converge();

  const Evidence& evidence() const { return evidence_; }
  Posterior posterior() const;

 private:
  struct Rail {
    StuckMode mode;
    float log_share;
  };

  struct Node {
    LineFactor factor;
    std::vector<float> off_rail_prior;  ///< log, for each input
    bool stale = true;
  };

  bool sensed(Direction d) const { return evidence_.probes[d].rows() > 0; }
  bool coupled() const { return sensed(Direction::Forward) && sensed(Direction::Transposed); }
  /// The rails, and last the hypothesis of a cell that is on none.
  int modes() const { return static_cast<int>(rails_.size()) + 1; }
  float log_density() const;
  float log_prior(const Node& node, int mode, int input) const {
    return mode + 1 < modes() ? rails_[mode].log_share : node.off_rail_prior[input];
  }

  void wake(Line line);
  void place_off_rail(Node& node) const;
  void weigh_quiet_cells();
  /// Returns whether any line was stale.
  bool sweep();
  void send(const Node& node);

  Posterior sums(bool with_candidates) const;
  /// That a healthy cell has wandered far, against its being near the reference.
  float odds_of_wandering(const LineFactor& factor, int input) const;
  Candidate candidate_at(const LineFactor& factor, const CellOdds& cells, int input) const;

  Evidence evidence_;
  Prior prior_;
  Evidence unexplained_;  ///< less the prior's sure faults
  double faults_;
  int sweeps_ = 0;
  std::vector<Rail> rails_;
  Both<std::vector<float>> quiet_;  ///< 1 for a line without a node
  Both<std::deque<Node>> nodes_;
  Both<Doubts> thin_;  ///< of the cells on two quiet lines, at the prior's density
  double thin_any_ = 0;
  double thin_visible_ = 0;
  std::vector<float> messages_;
  std::vector<float> scratch_;
};

}  // namespace fewread::decoders
