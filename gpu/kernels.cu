#include <algorithm>

#include "gpu/kernels.hpp"

namespace fewread::gpu {

/// Every kernel is built for the same architectures, so this one stands for all.
__global__ void do_nothing() {}

cudaError_t find_kernel_code() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, reinterpret_cast<const void*>(do_nothing));
}

int oldest_architecture() { return std::min({__CUDA_ARCH_LIST__}) / 10; }

}  // namespace fewread::gpu
