// Whether there is a GPU. This header works in every build; the others in gpu/ need FEWREAD_HAS_CUDA.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace fewread::gpu {

/// With ECC on, a bad word is never read back: the call that meets it fails, and so do all later ones.
class UncorrectableMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Why CUDA cannot be used and what to do about it, or nothing where it can.
std::optional<std::string> gpu_obstacle();

/// Refuses `--backend cuda` where there is an obstacle.
void require_gpu();

/// Such as "NVIDIA H100 80GB HBM3". The card is the first that CUDA_VISIBLE_DEVICES leaves visible.
std::string gpu_name();

}  // namespace fewread::gpu
