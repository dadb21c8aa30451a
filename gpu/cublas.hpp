#pragma once

#if FEWREAD_HAS_CUDA
#include <cublas_v2.h>

#include "gpu/library.hpp"

namespace fewread::gpu {

/// `count` products C = A B of dense row-major matrices, each operand's matrices one after another on the device.
struct GpuProduct {
  int rows = 0;   ///< of A and C
  int depth = 0;  ///< columns of A and rows of B
  int cols = 0;   ///< of B and C
  int count = 1;
  cudaDataType input = CUDA_R_32F;
  cudaDataType output = CUDA_R_32F;
  cublasComputeType_t compute = CUBLAS_COMPUTE_32F;  ///< one that accumulates in fp32
};

/// A cuBLAS handle, for one thread at a time.
class Cublas {
 public:
  Cublas();
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas() { destroy_(handle_); }

  void multiply(const GpuProduct& product, const void* a, const void* b, void* c) const;

  /// For calls that this class does not wrap.
  const GpuLibrary& library() const { return library_; }
  cublasHandle_t handle() const { return handle_; }
  void check(cublasStatus_t status) const;

 private:
  GpuLibrary library_{"cublas", CUBLAS_VER_MAJOR};
  decltype(&cublasDestroy_v2) destroy_ = FEWREAD_GPU_FUNCTION(library_, cublasDestroy_v2);
  cublasHandle_t handle_ = nullptr;
};

}  // namespace fewread::gpu
#endif
