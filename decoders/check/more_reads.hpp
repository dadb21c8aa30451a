#pragma once

#include "decoders/check/review.hpp"

namespace fewread::decoders {

/// Decides whether more reads would help a check, and which.
class MoreReads {
 public:
  MoreReads(const CheckPlan& plan, Shape shape, bool forward_only, int calibration_reads, Stream stream);

  /// Probes, or a full readout; neither if the check should end.
  struct Step {
    Probes probes;
    std::optional<Direction> full_readout;
  };
  /// `readings` are all the reads so far, and `review` is of them.
  Step next(const Review& review, const Readings& readings);

  /// The last answer, with the reason why more reads would not have helped.
  Answer explain(Answer answer) const;

 private:
  Both<double> shared_out(double reads) const;
  /// The least multiple of the reads so far, within the limit, that would decide under this noise.
  std::optional<int> reads_to_decide(const Review& review, const Noise& noise, int from, double margin) const;
  Step dense_probes(int count);
  Step for_later_check(const Review& review, const Readings& readings);
  /// The variance of a healthy cell, fixed and fresh, from the reads that drove single lines.
  double healthy_variance(const Review& review, const Readings& readings) const;

  Shape shape_;
  bool forward_only_;
  bool serves_later_check_;
  Direction narrow_;  ///< the direction with the shortest full readout
  int limit_;
  bool limited_by_user_;
  Stream stream_;
  Both<int> dealt_;       ///< rows of the Hadamard matrices that have been read
  bool one_way_ = false;  ///< a fixed error dominates, which only a complete set of probes in one direction removes
  bool sampled_ = false;  ///< single lines have been driven
  bool repeated_ = false;
  int idle_rounds_ = 0;  ///< those that were taken although the noise allowed a decision
  std::optional<Cause> why_;
};

}  // namespace fewread::decoders
