#pragma once

#include <set>
#include <vector>

#include "core/reader.hpp"

namespace fewread {

/// What a check's reads showed of the chip, beside its faults. The output of sensed line i for the probe x is
///   (1 + gain_i) sum over j of (w_ij (1 + F_ij) + top S_ij) (x_j + curvature (x_j^3 - x_j)) + offset_i,
/// where w is the reference, top its largest weight, and F and S are smooth fields.
struct LearnedChip {
  /// F and S, as coefficients of Legendre polynomials: (degree down the rows, degree across the columns). Both are
  /// empty where the reads show no field.
  Matrix gain_terms;
  Matrix shift_terms;
  /// The field scales stuck cells too, as wires do. Otherwise it moves only the healthy ones, as drift does.
  bool rails_follow = false;
  float curvature = 0;
  /// Of each sensed line's channel; empty where the reads show none. Offsets are in units of the largest weight.
  Both<std::vector<float>> gains;
  Both<std::vector<float>> offsets;
  /// Their standard deviations over the channels, which the estimates above understate.
  Both<float> gain_spread;
  Both<float> offset_spread;
  Both<std::set<int>> lost;  ///< reads that gave one value on every output
  Both<OutputRange> pin;     ///< where outputs clip although no range said so
  Both<float> pinned_share;  ///< 0 where they do not

  bool has_field() const { return !gain_terms.empty(); }
  bool has_channels(Direction d) const { return !gains[d].empty() || !offsets[d].empty(); }
  bool any() const;
};

/// Legendre polynomials of degree 0 to count - 1, one a row, at the middles of the lines. Each has a mean square of 1.
Matrix legendre_basis(int count, int lines);

/// A field's value at each cell.
Matrix field_of(const Matrix& terms, Shape shape);

/// x + curvature (x^3 - x), for each entry x.
Matrix bent(Matrix probes, float curvature);

}  // namespace fewread
