#include "repair/digital_part.hpp"

#include <algorithm>
#include <numeric>

#include "core/lists.hpp"
#include "core/vector_math.hpp"

namespace fewread::repair {

Matrix DigitalPart::applied_to(Matrix weights, std::span<const float> scales) const {
  const auto scale = [&](int row) { return scales.empty() ? 1 : scales[row]; };
  for (int i = 0; i < std::ssize(rows); ++i) {
    const Affine own{rows[i].gain, rows[i].shift * scale(i)};
    for (float& weight : weights.row(i)) weight = own(weight);
  }
  for (const chip::Change& patch : patches) weights[patch.cell] += patch.by * scale(patch.cell.row);
  return weights;
}

Matrix MendedReader::measure(Direction direction, const Matrix& probes, int repeats) {
  const std::vector<Affine>& rows = digital_.rows;
  const bool forward = direction == Direction::Forward;
  // In a transposed read the gains act on the probes, which must stay within their range.
  const float largest = forward ? 1 : std::max(max_abs(each<float>(rows, &Affine::gain)), 1.0F);
  Matrix drives = probes;
  for (int p = 0; p < probes.rows() && !forward; ++p) {
    for (int i = 0; i < std::ssize(rows); ++i) drives(p, i) *= rows[i].gain / largest;
  }
  Matrix outputs = inner_.read(direction, drives, repeats);
  const std::vector<float> shifts = each<float>(rows, &Affine::shift);
  for (int p = 0; p < probes.rows() && !rows.empty(); ++p) {
    const float sum = forward ? std::reduce(probes.row(p).begin(), probes.row(p).end()) : dot(shifts, probes.row(p));
    for (int i = 0; float& output : outputs.row(p)) {
      output = forward ? rows[i].gain * output + rows[i].shift * sum : largest * output + sum;
      ++i;
    }
  }
  return chip::with_changes(std::move(outputs), direction, probes, digital_.patches);
}

}  // namespace fewread::repair
