#pragma once

#include <optional>
#include <span>

#include "core/reader.hpp"

namespace fewread::chip {

enum class InputKind : std::uint8_t {
  Signed,
  Unsigned,   ///< the positive and the negative entries are applied apart, and the results subtracted
  BitSerial,  ///< one bit of the magnitudes at a time, and the results shifted and added
};

/// One probe as the array meets it: the sum over k of factors[k] times row k of drives.
struct Phases {
  Matrix drives;
  std::vector<float> factors;
};

/// How a probe is applied. A phase is one operation of the array, with its own noise and its own conversions.
struct Inputs {
  InputKind kind = InputKind::Signed;
  int at_once = 0;  ///< lines are driven in fixed groups of this many neighbours; 0 for all
  /// What a negative entry multiplies the phases by. With 1, a phase drives lines both ways.
  std::optional<int> signed_phases;
  double curvature = 0;  ///< a drive x acts as (x + curvature x^3) / (1 + curvature)

  InputLimits limits() const;
  /// Whether any probe of this many entries takes several phases that the simulator must carry out.
  bool splits(int lines) const;
  /// The probe has passed the DAC, whose step is given. No phase is spent on lines that are all idle, and bits that
  /// drive the same lines share one. A probe of zeros takes one.
  Phases split(std::span<const float> probe, float step) const;
  int count_phases(std::span<const float> probe, float step) const;
  Matrix curved(Matrix drives) const;
  bool splits_signs() const { return kind != InputKind::Signed && signed_phases != 1; }
};

}  // namespace fewread::chip
