// Which cards this build's kernels can run on.
#pragma once

#if FEWREAD_HAS_CUDA
#include <cuda_runtime_api.h>

namespace fewread::gpu {

/// Asks CUDA for a kernel's code for the card, and launches nothing.
cudaError_t find_kernel_code();

/// The least compute capability that the kernels were built for, such as 75.
int oldest_architecture();

}  // namespace fewread::gpu
#endif
