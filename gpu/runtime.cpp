#include "gpu/runtime.hpp"

#if FEWREAD_HAS_CUDA
#include "core/error.hpp"
#include "gpu/device.hpp"

namespace fewread::gpu {

void check_cuda(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  const std::string message = fmt::format("CUDA failed while {}: {}", action, cudaGetErrorString(status));
  if (status == cudaErrorECCUncorrectable) throw UncorrectableMemory(message);
  throw GpuError(message);
}

cudaDeviceProp card_properties() {
  cudaDeviceProp card{};
  check_cuda(cudaGetDeviceProperties(&card, 0), "reading the card's properties");
  return card;
}

void DeviceBuffer::grow(size_t bytes) {
  if (bytes <= bytes_) return;
  memory_.reset();
  bytes_ = 0;
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Clears the error, which the next launch would report as its own.
    refuse("--backend cuda: the GPU has no room for another {} MB. Free its memory, or use --backend cpu.",
           bytes / 1000000 + 1);
  }
  check_cuda(status, "allocating memory");
  memory_.reset(memory);
  bytes_ = bytes;
}

}  // namespace fewread::gpu
#endif
