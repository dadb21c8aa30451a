#pragma once

#include <vector>

#include "decoders/learned_chip.hpp"
#include "decoders/learning/linear_model.hpp"

namespace fewread::decoders {

/// Fits a chip's fields, curve and channels, its noise, and its plain faults, each in turn until they stand still. The
/// faults are only there so that they do not bias the rest: finding the faint ones is the decoder's job.
class ChipFit {
 public:
  /// The reference must outlive it.
  explicit ChipFit(const Reference& reference);

  /// Starts from the last fit. `expected` holds the reference's outputs, and `unit` turns outputs into their units.
  /// The chip's lost reads and pins are heeded, and the rest of it is replaced.
  void refit(const Readings& readings, const Both<Matrix>& expected, float unit, LearnedChip& chip);

 private:
  /// Returns whether it moved enough to matter.
  bool learn_noise(const Probes& probes, const LinearModel& model, double least_output, bool fitted);
  /// Returns whether the list changed.
  bool learn_faults(const Probes& probes, const LinearModel& model);
  bool rails_follow(const LearnedChip& chip) const;

  const Reference& reference_;
  PackedMatrix weights_;
  ChipTerms terms_;
  Noise noise_;
};

}  // namespace fewread::decoders
