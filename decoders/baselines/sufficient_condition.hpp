// The paper's sufficient condition for OMP to find exactly the faults. Its proof has had no outside review.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/geometry.hpp"
#include "core/random.hpp"

namespace fewread::decoders {

/// Sizes are in units of the largest weight.
struct RecoveryProblem {
  Shape shape;
  int faults = 0;
  double least_deviation = 0;  ///< d: no fault is smaller
  double cell_noise = 0;
  double output_noise = 0;
  double failure = 0.05;  ///< eta
  bool forward_only = false;
};

/// Random +-1 probes of one direction, a bit for each entry.
class SignProbes {
 public:
  SignProbes(int count, int lines, Stream stream);

  int count() const { return count_; }
  int sign(int probe, int line) const;
  /// The sum over the probes of the product of two lines' signs.
  int product(int first, int second) const;

 private:
  int count_;
  size_t words_;
  std::vector<std::uint64_t> bits_;  ///< line by line
};

/// Sums of |correlation| between unit atoms.
struct Coherence {
  double healthy = 0;  ///< a: the largest between a healthy cell and all the faults
  double faulty = 0;   ///< a': the largest between one fault and the others
};

Coherence coherence(const RecoveryProblem& problem, const Both<SignProbes>& probes, const std::vector<Cell>& faults);

/// a + a' < 1 and d |atom| > 2 K b / (1 - a - a'), with b = sqrt(2 ln(2mn / eta)) and K = 1 + max(a, a') / (1 - a').
bool guarantees_recovery(const RecoveryProblem& problem, Both<int> reads, Coherence coherence);

/// The fewest reads, to 2%, at which the condition holds for 19 of 20 draws of probes and fault positions.
/// Nothing if that is past 131,072 reads, or past what can be evaluated in seconds.
std::optional<Both<int>> sufficient_reads(const RecoveryProblem& problem, Stream stream);

}  // namespace fewread::decoders
