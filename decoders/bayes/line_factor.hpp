#pragma once

#include <vector>

#include "decoders/evidence.hpp"
#include "decoders/fault_map.hpp"

namespace fewread::decoders {

/// The reads of one line, as a factor over the hypotheses of its cells: (mode, input), one matrix row for each mode.
///
/// It sums over a truncated set of configurations: no fault, and each of a few likely sets of faults (the contexts)
/// extended by any one hypothesis. What it leaves out is stood in for by one broad Gaussian, the outlier term, under
/// which the line says nothing; so a line that no listed configuration explains cannot veto the truth.
class LineFactor {
 public:
  LineFactor(const Evidence& evidence, Line line, int modes);

  /// Recomputes `odds`. `log_density` is added to every log weight, and `log_outlier` is the outlier term's prior.
  void update(float log_density, float log_outlier);

  Line line;
  std::vector<float> correlations;  ///< of the line's own reads with each input
  Matrix deviations;
  Matrix log_weights;  ///< the prior, and the message from the crossing line
  Matrix odds;         ///< against the cell being healthy, given all the reads

 private:
  struct Hypothesis {
    int mode = 0;
    int input = 0;
    auto operator<=>(const Hypothesis&) const = default;
  };
  using Configuration = std::vector<Hypothesis>;  ///< in order
  struct Workspace;

  void expand(const Configuration& context, Workspace& work) const;
  void explore(Workspace& work, float outlier) const;
  void marginalise(Workspace& work, float outlier);

  const Evidence* evidence_;
  float precision_;
  std::vector<float> strengths_;
  float broad_fit_ = 0;  ///< log-likelihood ratio of the outlier term
  float trust_ = 1;      ///< the noise's share of an output's variance, when one fault is unexplained
  Configuration best_;
};

}  // namespace fewread::decoders
