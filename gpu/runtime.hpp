// Error checks and device memory. All work goes to CUDA's default stream.
#pragma once

#if FEWREAD_HAS_CUDA
#include <cuda_runtime_api.h>

#include <memory>
#include <span>
#include <stdexcept>
#include <string_view>

namespace fewread::gpu {

/// A call to CUDA or one of its libraries failed.
class GpuError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// `action` completes "CUDA failed while ...". A kernel's failure shows at the next call that waits for it.
void check_cuda(cudaError_t status, std::string_view action);

cudaDeviceProp card_properties();

/// Device memory that grows on demand and is reused otherwise.
class DeviceBuffer {
 public:
  /// Room for `count` values. Growing loses the contents. Refuses a size that the card has no room for.
  template <typename T>
  T* reserve(size_t count) {
    grow(count * sizeof(T));
    return data<T>();
  }

  template <typename T>
  T* data() const {
    return static_cast<T*>(memory_.get());
  }

  template <typename T>
  T* upload(std::span<const T> values) {
    check_cuda(cudaMemcpy(reserve<T>(values.size()), values.data(), values.size_bytes(), cudaMemcpyHostToDevice),
               "copying to the GPU");
    return data<T>();
  }

  /// Waits for the work before it.
  template <typename T>
  void download(std::span<T> values) const {
    check_cuda(cudaMemcpy(values.data(), memory_.get(), values.size_bytes(), cudaMemcpyDeviceToHost),
               "computing or copying from the GPU");
  }

 private:
  struct Free {
    void operator()(void* memory) const { cudaFree(memory); }
  };

  void grow(size_t bytes);

  std::unique_ptr<void, Free> memory_;
  size_t bytes_ = 0;
};

}  // namespace fewread::gpu
#endif
