// The matrix product under every CPU convolution. Its right operand is packed once and used many times.
#pragma once

#include <span>

#include "chip/quantiser.hpp"
#include "core/matrix.hpp"
#include "nn/cpu/activations.hpp"

namespace fewread::nn {

/// The outputs of one panel at the current vector level: two vectors. A panel is stored as depth x width.
int panel_width();

/// c = a b, for row-major a (rows x depth) and c (rows x outputs), and b as consecutive panels. Each value of c is
/// summed in the order of the depth, so it does not depend on the other rows.
struct PanelProduct {
  const float* a;
  size_t a_stride;
  int rows;
  const float* b;
  int depth;
  int outputs;  ///< a multiple of the panel width
  float* c;
  size_t c_stride;
};

void multiply_panels(const PanelProduct& product);

/// Weights, outputs x inputs, as panels.
class PackedWeights {
 public:
  explicit PackedWeights(const Matrix& weights);

  /// x W^T for the rows of x. The result has padded_channels(outputs) columns.
  Matrix times(const Matrix& x) const;

 private:
  int outputs_;
  FloatBuffer panels_;
};

/// values = quantiser(values).
void quantise(std::span<float> values, const chip::Quantiser& quantiser);

}  // namespace fewread::nn
