#include "gpu/device.hpp"

#include "core/error.hpp"

#if FEWREAD_HAS_CUDA
#include "gpu/kernels.hpp"
#include "gpu/runtime.hpp"
#endif

namespace fewread::gpu {

std::optional<std::string> gpu_obstacle() {
#if FEWREAD_HAS_CUDA
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return "no NVIDIA driver is installed. Run on a machine with an NVIDIA GPU";
  }
  int devices = 0;
  const cudaError_t status = cudaGetDeviceCount(&devices);
  if (status == cudaErrorInsufficientDriver) {
    return fmt::format("the NVIDIA driver supports CUDA {}, but this build needs CUDA {}. Update the driver",
                       driver / 1000, CUDART_VERSION / 1000);
  }
  if (status != cudaSuccess) {
    return fmt::format("CUDA finds no GPU ({}). Check nvidia-smi and CUDA_VISIBLE_DEVICES", cudaGetErrorString(status));
  }
  const cudaError_t code = find_kernel_code();
  if (code == cudaErrorNoKernelImageForDevice || code == cudaErrorInvalidDeviceFunction) {
    const cudaDeviceProp card = card_properties();
    const int oldest = oldest_architecture();
    return fmt::format(
        "this build has no code for the {}, of compute capability {}.{}; the oldest that it serves is {}.{}. {}",
        card.name, card.major, card.minor, oldest / 10, oldest % 10,
        10 * card.major + card.minor < oldest ? "Use a later card" : "Build again with a toolkit that knows the card");
  }
  if (code != cudaSuccess)
    return fmt::format("CUDA cannot start on the GPU ({}). Check nvidia-smi", cudaGetErrorString(code));
  return std::nullopt;
#else
  return "this build has no CUDA support. Build again with the CUDA toolkit's nvcc on PATH and -DFEWREAD_CUDA=ON";
#endif
}

void require_gpu() {
  if (const auto obstacle = gpu_obstacle()) refuse("--backend cuda: {}, or use --backend cpu.", *obstacle);
}

std::string gpu_name() {
  require_gpu();
#if FEWREAD_HAS_CUDA
  return card_properties().name;
#else
  return {};
#endif
}

}  // namespace fewread::gpu
