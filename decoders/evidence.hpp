#pragma once

#include <vector>

#include "core/reference.hpp"
#include "decoders/noise.hpp"

namespace fewread::decoders {

/// Probes and residuals, scaled so that the noise is white with variance 1 and a deviation of 1 is the largest weight:
/// residuals[d](p, i) = sum over j of deviation(i, j) probes[d](p, j) + noise, for sensed line i and driven line j.
struct Evidence {
  Shape shape;
  Probes probes;
  Both<Matrix> residuals;
  Both<std::vector<float>> drive;  ///< for each driven line, the sum of its squared probe entries

  /// For each sensed line, one over its noise variance, by which its residuals are multiplied; empty where all are 1.
  Both<std::vector<float>> precisions;

  float precision(Direction d, int line) const { return precisions[d].empty() ? 1 : precisions[d][line]; }
  void set_variances(const Both<std::vector<float>>& variances);
  /// The squared length of a cell's signature.
  float strength(Cell cell) const {
    return drive.forward[cell.col] * precision(Direction::Forward, cell.row) +
           drive.transposed[cell.row] * precision(Direction::Transposed, cell.col);
  }
  /// For the cells of a sensed line, the part of their strength that is in its own reads, or in the crossing lines'.
  std::vector<float> own_strengths(Direction d, int line) const;
  std::vector<float> crossing_strengths(Direction d, int line) const;
  /// The residuals' product with a cell's signature.
  double correlation(Cell cell) const;
  /// The product of two cells' signatures, which is zero unless they share a line.
  double overlap(Cell first, Cell second) const;
  /// Takes a cell's deviation out of the residuals.
  void subtract(Cell cell, float deviation);
};

/// Where lines commonly hold several faults, too few outputs for each can be fitted by a wrong map as well as by the
/// right one.
bool too_crowded(double faults, double outputs, Shape shape);

/// For each column, the sum of its squared entries.
std::vector<float> column_energies(const Matrix& matrix, int cols);

/// Divides each probe and its residuals by their noise.
Evidence weigh(Probes probes, Both<Matrix> residuals, const Noise& noise, const Reference& reference, int repeats = 1);

/// The weights' units in one unit of output: 1, unless the outputs follow the expected ones at a gain that no drift
/// gives.
float unit_of_outputs(const Both<Matrix>& all_outputs, const Both<Matrix>& all_expected);

/// `count` cells or all, spread evenly over the rows and over the columns.
std::vector<Cell> sample_cells(Shape shape, int count);

}  // namespace fewread::decoders
