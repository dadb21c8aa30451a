#include "gpu/cublas.hpp"

#if FEWREAD_HAS_CUDA
#include <fmt/core.h>

#include "gpu/runtime.hpp"

namespace fewread::gpu {

Cublas::Cublas() { check(FEWREAD_GPU_FUNCTION(library_, cublasCreate_v2)(&handle_)); }

void Cublas::check(cublasStatus_t status) const {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw GpuError(fmt::format("cuBLAS failed: {}", FEWREAD_GPU_FUNCTION(library_, cublasGetStatusString)(status)));
}

void Cublas::multiply(const GpuProduct& product, const void* a, const void* b, void* c) const {
  using Stride = long long;
  using Gemm =
      cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*, const void*,
                     cudaDataType, int, Stride, const void*, cudaDataType, int, Stride, const void*, void*,
                     cudaDataType, int, Stride, int, cublasComputeType_t, cublasGemmAlgo_t);
  static Gemm* const gemm = FEWREAD_GPU_OVERLOAD(library_, cublasGemmStridedBatchedEx, Gemm);
  const auto [rows, depth, cols, count, input, output, compute] = product;
  const float one = 1;
  const float zero = 0;
  // cuBLAS is column-major, and so computes C^T = B^T A^T.
  check(gemm(handle_, CUBLAS_OP_N, CUBLAS_OP_N, cols, rows, depth, &one, b, input, cols, Stride{depth} * cols, a, input,
             depth, Stride{rows} * depth, &zero, c, output, cols, Stride{rows} * cols, count, compute,
             CUBLAS_GEMM_DEFAULT));
}

}  // namespace fewread::gpu
#endif
