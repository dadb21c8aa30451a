#include "decoders/evidence.hpp"

#include <algorithm>
#include <cmath>

#include <numbers>
#include "core/vector_math.hpp"
#include "decoders/constants.hpp"

namespace fewread::decoders {
namespace {

double column_product(const Matrix& a, int a_col, const Matrix& b, int b_col) {
  double sum = 0;
  for (int p = 0; p < a.rows(); ++p) sum += static_cast<double>(a(p, a_col)) * b(p, b_col);
  return sum;
}

}  // namespace

double Evidence::correlation(Cell cell) const {
  return column_product(probes.forward, cell.col, residuals.forward, cell.row) +
         column_product(probes.transposed, cell.row, residuals.transposed, cell.col);
}

double Evidence::overlap(Cell first, Cell second) const {
  double sum = 0;
  for (const Direction d : kDirections) {
    if (first.output(d) == second.output(d))
      sum += precision(d, first.output(d)) * column_product(probes[d], first.input(d), probes[d], second.input(d));
  }
  return sum;
}

void Evidence::subtract(Cell cell, float deviation) {
  for (const Direction d : kDirections) {
    const float weighted = deviation * precision(d, cell.output(d));
    for (int p = 0; p < probes[d].rows(); ++p)
      residuals[d](p, cell.output(d)) -= weighted * probes[d](p, cell.input(d));
  }
}

void Evidence::set_variances(const Both<std::vector<float>>& variances) {
  for (const Direction d : kDirections) {
    precisions[d] = variances[d];
    for (int line = 0; line < std::ssize(precisions[d]); ++line) {
      precisions[d][line] = 1 / variances[d][line];
      for (int p = 0; p < residuals[d].rows(); ++p) residuals[d](p, line) *= precisions[d][line];
    }
  }
}

std::vector<float> Evidence::own_strengths(Direction d, int line) const {
  std::vector<float> strengths(drive[d].size());
  add_scaled(strengths, precision(d, line), drive[d]);
  return strengths;
}

std::vector<float> Evidence::crossing_strengths(Direction d, int line) const {
  const float own_drive = drive[opposite(d)][line];
  std::vector<float> strengths(drive[d].size(), precisions[opposite(d)].empty() ? own_drive : 0);
  if (!precisions[opposite(d)].empty()) add_scaled(strengths, own_drive, precisions[opposite(d)]);
  return strengths;
}

bool too_crowded(double faults, double outputs, Shape shape) {
  return faults > kCrowdedLine * std::min(shape.rows, shape.cols) && faults > kFewFaults &&
         faults * kOutputsPerFault > outputs;
}

std::vector<float> column_energies(const Matrix& matrix, int cols) {
  std::vector<float> energies(cols);
  for (int p = 0; p < matrix.rows(); ++p) {
    const float* row = matrix.row(p).data();
    for (int j = 0; j < cols; ++j) energies[j] += row[j] * row[j];
  }
  return energies;
}

Evidence weigh(Probes probes, Both<Matrix> residuals, const Noise& noise, const Reference& reference, int repeats) {
  Evidence evidence{reference.shape(), std::move(probes), std::move(residuals)};
  for (const Direction d : kDirections) {
    for (int p = 0; p < evidence.probes[d].rows(); ++p) {
      const double variance = noise.variance(energy(evidence.probes[d].row(p)), repeats);
      const double weight = variance > 0 ? 1 / std::sqrt(variance) : 0;
      const auto probe_weight = static_cast<float>(weight * reference.top());
      for (float& entry : evidence.probes[d].row(p)) entry *= probe_weight;
      for (float& entry : evidence.residuals[d].row(p)) entry *= static_cast<float>(weight);
    }
    evidence.drive[d] = column_energies(evidence.probes[d], evidence.shape.inputs(d));
  }
  return evidence;
}

float unit_of_outputs(const Both<Matrix>& all_outputs, const Both<Matrix>& all_expected) {
  double both = 0;
  double seen = 0;
  double wanted = 0;
  double count = 0;
  for (const Direction d : kDirections) {
    const std::span<const float> outputs = all_outputs[d].values();
    const std::span<const float> references = all_expected[d].values();
    count += static_cast<double>(outputs.size());
#pragma omp simd reduction(+ : both, seen, wanted)
    for (size_t n = 0; n < outputs.size(); ++n) {
      const double output = outputs[n];
      const double expected = references[n];
      both += output * expected;
      seen += output * output;
      wanted += expected * expected;
    }
  }
  // Outputs that do not follow the reference have no units to find, and are left to show as a tile that is not sparse.
  const double explained = both * both / (seen * wanted);
  const bool follows =
      explained * count > kLevelSignificance * kLevelSignificance * (1 - explained) && count >= kLeastOutputsForLevel;
  const bool other_units = both < kLeastGain * wanted || both > kLargestGain * wanted;
  return follows && other_units ? static_cast<float>(wanted / both) : 1;
}

std::vector<Cell> sample_cells(Shape shape, int count) {
  std::vector<Cell> cells;
  cells.reserve(std::min<std::int64_t>(count, shape.cells()));
  const bool all = shape.cells() <= count;
  for (int n = 0; n < std::min<std::int64_t>(count, shape.cells()); ++n) {
    // A golden-ratio lattice.
    const double turn = (n + 0.5) * std::numbers::phi;
    cells.push_back(all ? Cell{n / shape.cols, n % shape.cols}
                        : Cell{static_cast<int>((n + 0.5) / count * shape.rows),
                               static_cast<int>((turn - static_cast<int>(turn)) * shape.cols)});
  }
  return cells;
}

}  // namespace fewread::decoders
