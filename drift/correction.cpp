#include "drift/correction.hpp"

#include "core/vector_math.hpp"

namespace fewread::drift {

Matrix Correction::applied_to(const Matrix& weights) const {
  Matrix result = full_patch.empty() ? Matrix(weights.shape()) : full_patch;
  for (int i = 0; i < weights.rows(); ++i) {
    const std::span<float> row = result.row(i);
    for (const GainPass& pass : passes) {
      const float gain = pass.rows.empty() ? 1 : pass.rows[i];
      const std::span<const float> own = weights.row(i);
      if (pass.cols.empty()) {
        for (size_t j = 0; j < row.size(); ++j) row[j] += gain * own[j];
      }
      for (size_t j = 0; j < pass.cols.size(); ++j) row[j] += gain * own[j] * pass.cols[j];
    }
    for (int k = 0; k < directions.rows(); ++k) add_scaled(row, patch(i, k), directions.row(k));
  }
  return result;
}

double Correction::multiplications(Shape shape) const {
  auto count = static_cast<double>(full_patch.values().size()) + directions.rows() * (shape.rows + shape.cols);
  for (const GainPass& pass : passes) count += static_cast<double>(pass.rows.size() + pass.cols.size());
  return count;
}

Correction Correction::behind(std::span<const float> scales) const {
  Correction scaled = *this;
  scaled.patch.scale_rows(scales);
  scaled.full_patch.scale_rows(scales);
  for (size_t row = 0; row < std::min(bias.size(), scales.size()); ++row) scaled.bias[row] *= scales[row];
  return scaled;
}

}  // namespace fewread::drift
