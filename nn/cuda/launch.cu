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

template void launch(const Normalise<float>&);
template void launch(const Normalise<__half>&);
template void launch(const ReorderWeights<float>&);
template void launch(const ReorderWeights<__half>&);
template void launch(const TransformWeights&);
template void launch(const TransformInputs&);
template void launch(const TransformOutputs&);
template void launch(const Finish<float>&);
template void launch(const Finish<__half>&);
template void launch(const PoolAll<float>&);
template void launch(const PoolAll<__half>&);
template void launch(const DriveTile&);
template void launch(const SenseTile&);

}  // namespace fewread::nn::cuda
