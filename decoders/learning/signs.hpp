#pragma once

#include <array>
#include <vector>

#include "core/reference.hpp"

namespace fewread::decoders {

/// Quick tests for what a chip may have beside faults. They cost a few passes over each read, so the fit, which costs
/// far more, runs only on a tile that shows a sign. Each is a score test on clipped residuals, scaled by its own
/// spread, so that faults do not set it off.
class Signs {
 public:
  /// The reference must outlive it.
  explicit Signs(const Reference& reference) : reference_(reference) {}

  /// Of one read, in the units of the weights.
  void add(Direction d, std::span<const float> probe, std::span<const float> outputs, std::span<const float> expected);
  bool any() const;

 private:
  /// A sum of terms whose mean is zero if the chip has no such error.
  struct Score {
    double sum = 0;
    double squares = 0;

    void add(double term) {
      sum += term;
      squares += term * term;
    }
    double z() const { return sum / std::sqrt(squares + 1e-30); }
  };

  /// What a line's residuals are multiplied by: the first two polynomials over the sensed lines and over the driven
  /// ones, which make a field, and the curve.
  enum Pattern : std::uint8_t { Sensed1, Sensed2, Driven1, Driven2, Curve, Count };

  struct OfDirection {
    Matrix basis;   ///< over the sensed lines
    Matrix probes;  ///< those that count towards the channels
    std::array<Score, Count> patterns;
    std::vector<Score> gains;  ///< for each line
    std::vector<Score> offsets;
    int reads = 0;
    double shifts = 0;  ///< the sum of squared scores of each read's own smooth profile
  };

  void add_driven_patterns(Direction d, std::span<const float> probe, std::span<const float> residuals, float weight);

  const Reference& reference_;
  Both<OfDirection> seen_;
};

}  // namespace fewread::decoders
