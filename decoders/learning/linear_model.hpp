#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/packed_matrix.hpp"
#include "decoders/baselines/pursuit.hpp"
#include "decoders/learned_chip.hpp"

namespace fewread::decoders {

/// One kind of error of one direction's channels.
struct ChannelTerms {
  std::vector<float> values;
  double variance = 0;  ///< of their normal prior; 0 for none
  double evidence = 0;  ///< in nats, against there being none
};

/// The unknowns of a LinearModel, as of its last fit.
struct ChipTerms {
  std::vector<double> shared;                  ///< the terms of the two fields, and the curvature
  std::vector<double> variances;               ///< of their normal priors
  bool field = false;                          ///< the reads prove one
  Both<std::array<ChannelTerms, 2>> channels;  ///< gains and offsets
  std::vector<Pick> faults;

  /// Sets the parts of the chip that the reads prove, and clears the others.
  void describe(LearnedChip& chip) const;
};

/// The equation of LearnedChip, which is linear in each kind of term, as a mixed model. The fields and the curve are
/// shared by all lines. A channel's errors and the faults belong to one line, and are summed out of its likelihood.
/// The priors' variances are those that make the reads likeliest, so a term that the reads do not ask for vanishes.
class LinearModel {
 public:
  /// Of one direction, in the units of the weights.
  struct Reads {
    Matrix probes;
    Matrix outputs;
    Matrix expected;
    OutputRange range;
  };

  /// `weights` and `terms` must outlive it.
  LinearModel(Both<Reads> reads, const PackedMatrix& weights, float top, ChipTerms& terms);
  ~LinearModel();

  /// One Gauss-Newton step for all the terms.
  void fit(const Noise& noise);
  /// The outputs less all the terms.
  const Both<Matrix>& left() const { return left_; }
  /// The fit's degrees of freedom, as a share of the outputs.
  double share_fitted() const { return share_fitted_; }

 private:
  class Side;

  Both<std::unique_ptr<Side>> sides_;
  ChipTerms& terms_;
  Both<Matrix> left_;
  double share_fitted_ = 0;
};

}  // namespace fewread::decoders
