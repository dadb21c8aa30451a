#include <cuda_fp16.h>

#include "nn/cuda/bodies.hpp"

namespace fewread::nn::cuda {

constexpr int kBlockThreads = 256;

template <typename Body>
__global__ void __launch_bounds__(kBlockThreads) for_each_index(const Body body, int count) {
  const int index = blockIdx.x * kBlockThreads + threadIdx.x;
  if (index < count) body(index);
}

template <typename Body>
void launch(const Body& body) {
  const int count = body.count();
  for_each_index<<<(count + kBlockThreads - 1) / kBlockThreads, kBlockThreads>>>(body, count);
}

#include "nn/cuda/kernels.inc"

}  // namespace fewread::nn::cuda
