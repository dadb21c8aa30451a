// Faults of the measurement, not of the cells: spoilt reads, clipping that nobody declared, and biased channels.
#pragma once

#include <map>
#include <set>

#include "decoders/answer.hpp"
#include "decoders/check/leftover.hpp"

namespace fewread::decoders {

/// A way in which a sensed line's channel errs.
enum class ChannelError : std::uint8_t { Offset, Gain };

/// The channels of one direction that have one kind of error.
struct ChannelErrors {
  double shared = 0;    ///< where all have it, the share of a channel's fitted error that is not noise; else 0
  std::set<int> lines;  ///< single channels that have it
  double size = 0;      ///< a standard deviation, or the largest: a share of the gain, or of the rms output

  bool any() const { return shared > 0 || !lines.empty(); }
};

class Defects {
 public:
  /// Looks for one more kind of defect in reads from which those so far are mended. Returns whether it found any.
  bool find(const Readings& readings, const Leftover& left);

  bool any() const;
  /// Enough of the reads would be left.
  bool mendable() const { return mendable_ && !lacks_reads_; }
  /// They would be mendable in a few more reads.
  bool lacks_reads() const { return mendable_ && lacks_reads_; }
  /// Lines that err much as their neighbours do, as under wire resistance or uneven drift. It is not mended.
  bool smooth_field() const { return smooth_gains_ || lines_shifted_; }
  /// The field moves whole lines one way, so the errors of their cells are not independent, as every figure assumes.
  bool lines_shifted() const { return lines_shifted_; }

  /// The original reads without the spoilt ones, and with the other errors fitted and taken out.
  Readings mend(const Readings& readings, const Reference& reference);

  /// The share of a fault's squared signal-to-noise ratio that the mending leaves, on a driven line.
  double kept(Direction d, int input) const { return kept_[d].empty() ? 1 : kept_[d][input]; }

  /// Each with what to do about it.
  std::vector<Cause> causes(bool mended) const;

 private:
  struct OfDirection {
    std::set<int> spoilt;   ///< among the original reads
    float low = -INFINITY;  ///< outputs are pinned at these values
    float high = INFINITY;
    double pinned_share = 0;
    std::map<ChannelError, ChannelErrors> channels;
  };

  bool find_spoilt_reads(Direction d, const Readings& readings, const Leftover& left);
  bool find_pins(Direction d, const Readings& readings, const Leftover& left);
  bool find_channels(Direction d, const Readings& readings, const Leftover& left);
  void mend_outputs(Direction d, Readings& readings, const Leftover& left);

  Both<OfDirection> found_;
  Both<std::vector<float>> kept_;
  bool mendable_ = true;
  bool lacks_reads_ = false;
  bool smooth_gains_ = false;
  bool lines_shifted_ = false;
};

}  // namespace fewread::decoders
