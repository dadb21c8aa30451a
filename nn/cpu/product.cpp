#include "nn/cpu/product.hpp"

#include <algorithm>
#include <array>

#include "core/host_device.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/product.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fewread::nn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr size_t kLanes = hn::MaxLanes(kFloats);
constexpr int kWidth = 2 * kLanes;
/// 12 sums, 2 weights and an input fill AVX2's 16 registers.
constexpr int kRows = 6;

int width_kernel() { return kWidth; }

/// Six rows by one panel. Past the last row it repeats that row. Meanwhile it prefetches from `ahead` on.
HWY_INLINE void multiply_block(const PanelProduct& product, int first_row, int first_output, const char* ahead,
                               size_t ahead_step) {
  std::array<const float*, kRows> a;
  std::array<hn::Vec<decltype(kFloats)>, kRows> left;
  std::array<hn::Vec<decltype(kFloats)>, kRows> right;
  FEWREAD_UNROLL
  for (int i = 0; i < kRows; ++i) {
    a[i] = product.a + std::min(first_row + i, product.rows - 1) * product.a_stride;
    left[i] = right[i] = hn::Zero(kFloats);
  }
  const size_t depth = product.depth;
  const float* b = product.b + first_output * depth;
#pragma GCC unroll 4
  for (size_t k = 0; k < depth; ++k, b += kWidth, ahead += ahead_step) {
    __builtin_prefetch(ahead, 0, 2);
    const auto b_left = hn::Load(kFloats, b);
    const auto b_right = hn::Load(kFloats, b + kLanes);
    FEWREAD_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const auto input = hn::Set(kFloats, a[i][k]);
      left[i] = hn::MulAdd(input, b_left, left[i]);
      right[i] = hn::MulAdd(input, b_right, right[i]);
    }
  }
  FEWREAD_UNROLL
  for (int i = 0; i < kRows; ++i) {
    float* c = product.c + std::min(first_row + i, product.rows - 1) * product.c_stride + first_output;
    hn::StoreU(left[i], kFloats, c);
    hn::StoreU(right[i], kFloats, c + kLanes);
  }
}

void multiply_kernel(const PanelProduct& shared) {
  const PanelProduct product = shared;  // A copy, which the stores cannot alias.
  // Weights come from main memory, so the blocks of one panel share the work of prefetching the next.
  const size_t blocks = (product.rows + kRows - 1) / kRows;
  const size_t step = (kWidth * sizeof(float) + blocks - 1) / blocks;
  for (int output = 0; output < product.outputs; output += kWidth) {
    const auto* ahead = reinterpret_cast<const char*>(product.b + static_cast<size_t>(output + kWidth) * product.depth);
    for (int row = 0; row < product.rows; row += kRows, ahead += step * product.depth) {
      multiply_block(product, row, output, ahead, step);
    }
  }
}

void quantise_kernel(float* values, size_t size, chip::Quantiser quantiser) {
  const auto top = hn::Set(kFloats, quantiser.top);
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    const auto steps = hn::Div(hn::LoadU(kFloats, values + i), hn::Set(kFloats, quantiser.step));
    const auto level = hn::Round(hn::Min(hn::Max(steps, hn::Neg(top)), top));
    hn::StoreU(hn::Mul(hn::Div(level, top), hn::Set(kFloats, quantiser.limit)), kFloats, values + i);
  }
  for (; i < size; ++i) values[i] = quantiser(values[i]);
}

}  // namespace fewread::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread::nn {

HWY_EXPORT(width_kernel);
HWY_EXPORT(multiply_kernel);
HWY_EXPORT(quantise_kernel);

int panel_width() { return HWY_DYNAMIC_DISPATCH(width_kernel)(); }

void multiply_panels(const PanelProduct& product) { HWY_DYNAMIC_DISPATCH(multiply_kernel)(product); }

void quantise(std::span<float> values, const chip::Quantiser& quantiser) {
  if (quantiser.top != 0) HWY_DYNAMIC_DISPATCH(quantise_kernel)(values.data(), values.size(), quantiser);
}

PackedWeights::PackedWeights(const Matrix& weights) : outputs_(padded_channels(weights.rows())) {
  const int width = panel_width();
  float* packed = panels_.reserve(static_cast<size_t>(outputs_) * weights.cols());
  for (int first = 0; first < outputs_; first += width) {
    for (int col = 0; col < weights.cols(); ++col) {
      for (int row = first; row < first + width; ++row) *packed++ = row < weights.rows() ? weights(row, col) : 0;
    }
  }
}

Matrix PackedWeights::times(const Matrix& x) const {
  Matrix result(x.rows(), outputs_);
  multiply_panels({x.values().data(), static_cast<size_t>(x.cols()), x.rows(), panels_.data(), x.cols(), outputs_,
                   result.values().data(), static_cast<size_t>(outputs_)});
  return result;
}

}  // namespace fewread::nn
#endif
