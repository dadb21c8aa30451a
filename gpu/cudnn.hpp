#pragma once

#if FEWREAD_HAS_CUDA
#include <compare>
#include <memory>

namespace fewread::gpu {

/// A 3 x 3 convolution that keeps the side, on tensor cores with fp32 sums. Maps are stored by image, row, column and
/// channel, and weights by output, tap and input.
struct GpuConvolution {
  int images = 0;
  int side = 0;
  int inputs = 0;
  int outputs = 0;
  bool half = false;  ///< values are fp16; otherwise fp32, multiplied as tf32

  auto operator<=>(const GpuConvolution&) const = default;
};

/// A cuDNN handle, for one thread at a time.
class Cudnn {
 public:
  /// Refuses where the build or the machine has no cuDNN.
  static std::unique_ptr<Cudnn> load();
  virtual ~Cudnn() = default;

  virtual void convolve(const GpuConvolution& shape, const void* input, const void* weights, void* sums) = 0;
};

}  // namespace fewread::gpu
#endif
