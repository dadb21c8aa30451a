#include "nn/cpu/convolution.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "nn/cpu/product.hpp"
#include "nn/winograd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/convolution.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fewread::nn::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
using winograd::kOutputs;
using winograd::kPoints;
using winograd::kWindow;
using winograd::Square;

constexpr hn::ScalableTag<float> kFloats;
constexpr int kLanes = hn::MaxLanes(kFloats);
constexpr int kWidth = 2 * kLanes;
/// The compiler's own vector type, whose operators the transforms share with the GPU's floats.
using Floats [[gnu::vector_size(kLanes * sizeof(float))]] = float;

/// Windows are multiplied this many at a time, for this many outputs, so that their products stay in the cache.
constexpr int kBlockWindows = 96;
constexpr int kSliceOutputs = 64;
/// One cache line. Added to strides that would be powers of two, whose lines compete for the same sets of the cache.
constexpr size_t kSkew = 16;
constexpr size_t kProductStride = kPoints * kSliceOutputs + kSkew;

HWY_INLINE Floats load(const float* from) {
  Floats values;
  std::memcpy(&values, from, sizeof(values));
  return values;
}

HWY_INLINE void store(Floats values, float* to) { std::memcpy(to, &values, sizeof(values)); }

HWY_INLINE Floats larger(Floats a, Floats b) { return a > b ? a : b; }

/// The image and the first output position of a window.
struct Window {
  Window(int index, int side) {
    const int across = side / kOutputs;
    image = index / (across * across);
    row = index / across % across * kOutputs;
    col = index % across * kOutputs;
  }

  int image;
  int row;
  int col;
};

void pack_kernel(const Matrix& weights, float* packed) {
  const size_t inputs = weights.cols() / kKernelTaps;
  const int outputs = padded_channels(weights.rows());
  // One panel's kernels, by column and then output; and the transforms of a few, which leave in runs of whole lines.
  constexpr size_t kRun = 8;
  std::vector<float> columns(static_cast<size_t>(weights.cols()) * kWidth);
  std::vector<float> run(kPoints * kRun * kWidth);
  for (int first = 0; first < outputs; first += kWidth) {
    const int present = std::clamp(weights.rows() - first, 0, kWidth);
    if (present < kWidth) std::ranges::fill(columns, 0.0F);
    for (int col = 0; col < weights.cols(); ++col) {
      for (int lane = 0; lane < present; ++lane) columns[col * kWidth + lane] = weights(first + lane, col);
    }
    const int slice = first / kSliceOutputs * kSliceOutputs;
    const size_t point_stride = std::min(kSliceOutputs, outputs - slice) * inputs;
    float* panel = packed + (slice * kPoints + first - slice) * inputs;
    for (size_t start = 0; start < inputs; start += kRun) {
      const size_t values = std::min(kRun, inputs - start) * kWidth;
      for (size_t i = 0; i < values; i += kLanes) {
        const float* taps = &columns[(start + i / kWidth) * kKernelTaps * kWidth + i % kWidth];
        Square<Floats, 3> kernel;
        Square<Floats, kWindow> points;
        for (size_t tap = 0; tap < kKernelTaps; ++tap) kernel.at[tap] = load(taps + tap * kWidth);
        winograd::transform<3, kWindow>(kernel, points);
        for (size_t point = 0; point < kPoints; ++point) store(points.at[point], &run[point * kRun * kWidth + i]);
      }
      for (size_t point = 0; point < kPoints; ++point) {
        std::copy_n(&run[point * kRun * kWidth], values, panel + point * point_stride + start * kWidth);
      }
    }
  }
}

/// Its 36 streams are more than the processor's own prefetcher follows, so it fetches the window `next` floats on.
void transform_window(const Activations& input, Window window, float* points, size_t point_stride, size_t next) {
  static constexpr std::array<float, kMaxChannels> kOutside{};
  std::array<const float*, kPoints> sources;
  for (int i = 0; i < kPoints; ++i) {
    const int row = window.row + i / kWindow - 1;
    const int col = window.col + i % kWindow - 1;
    const bool inside = row >= 0 && row < input.side() && col >= 0 && col < input.side();
    sources[i] = inside ? input.at(window.image, row, col) : kOutside.data();
  }
  for (int channel = 0, channels = input.channels(); channel < channels; channel += kLanes) {
    Square<Floats, kWindow> before;
    Square<Floats, kWindow> after;
    FEWREAD_UNROLL
    for (int i = 0; i < kPoints; ++i) before.at[i] = load(sources[i] + channel);
    winograd::transform<kWindow, kWindow>(before, after);
    FEWREAD_UNROLL
    for (int i = 0; i < kPoints; ++i) {
      store(after.at[i], points + i * point_stride + channel);
      __builtin_prefetch(points + i * point_stride + channel + next, 1);
    }
  }
}

/// Where a slice of one window's outputs goes. Without a bias, the sums are stored as they are.
struct Destination {
  float* output;
  size_t stride;
  size_t side;
  const float* bias;
  const float* shortcut;
  bool pooled;
};

void finish_window(const float* products, size_t channels, Destination to) {
  for (size_t channel = 0; channel < channels; channel += kLanes) {
    Square<Floats, kWindow> points;
    Square<Floats, kOutputs> sums;
    FEWREAD_UNROLL
    for (int i = 0; i < kPoints; ++i) {
      points.at[i] = load(products + i * channels + channel);
      if (i * kLanes % kSkew == 0) __builtin_prefetch(products + kProductStride + channel * kPoints + i * kLanes);
    }
    winograd::transform<kWindow, kOutputs>(points, sums);
    const Floats bias = to.bias != nullptr ? load(to.bias + channel) : Floats{};
    if (to.pooled) {
      FEWREAD_UNROLL
      for (int i = 0; i < 4; ++i) {
        const Floats* four = &sums.at[i / 2 * 2 * kOutputs + i % 2 * 2];
        const Floats top = larger(larger(four[0], four[1]), larger(four[kOutputs], four[kOutputs + 1]));
        store(larger(Floats{}, top + bias), to.output + (i / 2 * to.side + i % 2) * to.stride + channel);
      }
      continue;
    }
    FEWREAD_UNROLL
    for (int i = 0; i < kOutputs * kOutputs; ++i) {
      const size_t offset = (i / kOutputs * to.side + i % kOutputs) * to.stride + channel;
      Floats value = to.bias != nullptr ? larger(Floats{}, sums.at[i] + bias) : sums.at[i];
      if (to.shortcut != nullptr) value += load(to.shortcut + offset);
      store(value, to.output + offset);
    }
  }
}

void convolve_kernel(const PackedConvolution& layer, const Activations& input, const float* bias,
                     const Activations* shortcut, Activations& output, ConvolutionScratch& scratch) {
  const int shrink = input.side() / output.side();
  const int windows = input.positions() / (kOutputs * kOutputs);
  const int outputs = padded_channels(layer.outputs);
  const size_t input_stride = (layer.inputs + kSkew - 1) / kSkew * kSkew + kSkew;
  const size_t point_stride = kBlockWindows * input_stride + kSkew;
  float* inputs = scratch.inputs.reserve(kPoints * point_stride);
  float* products = scratch.products.reserve(kBlockWindows * kProductStride);
  for (int first = 0; first < windows; first += kBlockWindows) {
    const int count = std::min(kBlockWindows, windows - first);
    for (int i = 0; i < count; ++i) {
      transform_window(input, Window(first + i, input.side()), inputs + i * input_stride, point_stride, input_stride);
    }
    const float* weights = layer.weights.data();
    for (int slice = 0; slice < outputs; slice += kSliceOutputs) {
      const int width = std::min(kSliceOutputs, outputs - slice);
      for (size_t point = 0; point < kPoints; ++point, weights += static_cast<size_t>(width) * layer.inputs) {
        multiply_panels({inputs + point * point_stride, input_stride, count, weights, layer.inputs, width,
                         products + point * width, kProductStride});
      }
      for (int i = 0; i < count; ++i) {
        const auto [image, row, col] = Window(first + i, input.side());
        finish_window(products + i * kProductStride, width,
                      {output.at(image, row / shrink, col / shrink) + slice, output.stride(),
                       static_cast<size_t>(output.side()), bias != nullptr ? bias + slice : nullptr,
                       shortcut != nullptr ? shortcut->at(image, row, col) + slice : nullptr, shrink == 2});
      }
    }
  }
}

}  // namespace fewread::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread::nn {

HWY_EXPORT(pack_kernel);
HWY_EXPORT(convolve_kernel);

PackedConvolution::PackedConvolution(const Convolution& layer)
    : inputs(layer.inputs()), outputs(layer.outputs()), pooled(layer.pooled), bias(layer.bias) {
  bias.resize(padded_channels(outputs));
  HWY_DYNAMIC_DISPATCH(pack_kernel)(layer.weights, weights.reserve(bias.size() * inputs * winograd::kPoints));
}

void PackedConvolution::apply(const Activations& input, const Activations* shortcut, Activations& output,
                              ConvolutionScratch& scratch) const {
  output.reshape(input.images(), pooled ? input.side() / 2 : input.side(), outputs);
  HWY_DYNAMIC_DISPATCH(convolve_kernel)(*this, input, bias.data(), shortcut, output, scratch);
}

void PackedConvolution::sums(const Activations& input, Activations& output, ConvolutionScratch& scratch) const {
  output.reshape(input.images(), input.side(), outputs);
  HWY_DYNAMIC_DISPATCH(convolve_kernel)(*this, input, nullptr, nullptr, output, scratch);
}

}  // namespace fewread::nn
#endif
