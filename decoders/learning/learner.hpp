#pragma once

#include <optional>
#include "decoders/learning/chip_fit.hpp"
#include "decoders/learning/signs.hpp"

namespace fewread::decoders {

/// Learns a chip from its reads as they come. It learns nothing where the reference is an earlier check's reads, in
/// which the chip's errors cancel.
class Learner {
 public:
  /// The reference must outlive it.
  explicit Learner(const Reference& reference) : reference_(reference), signs_(reference) {}

  /// `expected` holds the reference's outputs for these probes.
  void add(const Readings& readings, const Both<Matrix>& expected);

  const LearnedChip& chip() const { return chip_; }
  /// All the reads so far, as they were given.
  const Readings& readings() const { return readings_; }

 private:
  void find_lost_reads(Direction d, int first);
  void find_pin(Direction d);

  const Reference& reference_;
  Readings readings_;
  Both<Matrix> expected_;
  float unit_ = 0;
  Signs signs_;
  std::optional<ChipFit> fit_;
  LearnedChip chip_;
};

}  // namespace fewread::decoders
