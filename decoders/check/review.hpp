#pragma once

#include "decoders/check.hpp"
#include "decoders/check/coverage.hpp"
#include "decoders/check/defects.hpp"

namespace fewread::decoders {

/// Below this share of a full readout's reads, what they show of the healthy cells' tails is no reason to give up.
inline constexpr double kEarlyShareOfReadout = 0.25;

/// What keeps a check from deciding.
enum class Obstacle : std::uint8_t {
  None,
  Defect,          ///< the reads have defects that were not mended
  NothingVisible,  ///< no fault could move a cell by enough to count
  NotSparse,
  Unexplained,  ///< the reads show faults that the list lacks
  FewProbes,    ///< they cannot tell cells apart
  FixedError,
  Noise,
  Doubt,  ///< the listed cells are not sure enough
};

/// A map held against its reads, whichever method made it: which of its cells they bear out, what they could have
/// missed, and whether that is enough to decide.
class Review {
 public:
  /// `reference` is the leftover's.
  Review(CheckPlan plan, FaultMap map, Leftover left, Defects defects, std::shared_ptr<const Reference> reference);

  /// Without the counts of reads.
  const Answer& answer() const { return answer_; }
  /// The same where no more reads will come. No read settles a healthy cell that has wandered to a rail, so the few
  /// weakest cells move among the doubtful if the rest then decide.
  Answer last_answer() const;
  Obstacle obstacle() const { return obstacle_; }
  const Leftover& left() const { return left_; }
  const PossibleFaults& possible() const { return possible_; }
  bool smooth_field() const { return defects_.smooth_field(); }
  bool lacks_reads_to_mend() const { return defects_.lacks_reads(); }
  /// Large faults that the reads show, and the list lacks.
  double large_unlisted() const { return unlisted_.large; }

  /// The cause to give where more reads would not overcome the fixed error.
  Cause fixed_error() const;
  /// The coverage that this many dense reads would give at best, under this noise.
  Coverage forecast(Both<double> reads, const Noise& noise) const;

 private:
  struct Unlisted {
    double all = 0;
    double large = 0;
  };

  /// The prior chance that a cell is stuck.
  double density() const;
  double trust() const;
  double least_precision() const;
  /// The method's posterior took healthy cells for normal and its reads for sound, so the review's takes its place.
  bool corrects() const { return plan_.method->weighs_rails && (wander_.present() || defects_.any()); }
  /// That a cell which was measured so is stuck, against its being healthy.
  double odds_of_fault(Cell cell, Measurement measured) const;
  /// That a fault is listed, where a cell is measured with this precision.
  double chance_at(const PossibleFault& fault, double precision, const Wander& wander, double fixed) const;
  /// A list that is long with wandering cells must not vouch for itself.
  void count_faults_among_listed();
  void weigh_listed_cells();
  void withhold_weakest_cells();
  void conclude();
  void count_unlisted_faults();
  void find_coverage();
  Obstacle find_obstacle() const;
  Cause describe_obstacle() const;

  CheckPlan plan_;
  std::shared_ptr<const Reference> reference_;
  Leftover left_;
  Defects defects_;
  PossibleFaults possible_;
  Wander wander_;
  Answer answer_;
  double threshold_;       ///< of a matched filter, in standard errors
  double listed_;          ///< cells in the method's own list
  double faults_;          ///< that the prior expects
  double found_ = 0;       ///< the faults that are expected among the listed cells
  double all_false_ = 1;   ///< the chance that none of those is stuck
  int unsupported_ = 0;    ///< cells that the method was sure of, and the reads do not bear out
  bool unmapped_ = false;  ///< the method gave no map for want of better reads
  Unlisted unlisted_;
  double told_apart_ = 1;
  Coverage by_noise_;  ///< what the noise alone would allow
  Obstacle obstacle_ = Obstacle::None;
};

}  // namespace fewread::decoders
