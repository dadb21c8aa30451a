// In place of the .cu files: each kernel's body runs for every index, from the last to the first.
#include <cuda_fp16.h>

#include "gpu/kernels.hpp"
#include "health/screen/cuda/launch.hpp"
#include "nn/cuda/bodies.hpp"
#include "tests/stand_in/card.hpp"

namespace fewread {

cudaError_t gpu::find_kernel_code() {
  return stand_in::capability() < oldest_architecture() ? stand_in::report(cudaErrorNoKernelImageForDevice)
                                                        : cudaSuccess;
}

int gpu::oldest_architecture() { return stand_in::kOldestCapability; }

namespace nn::cuda {

template <typename Body>
void launch(const Body& body) {
  stand_in::require(body.count() > 0, "a grid has a block");
  if (stand_in::fails("a launch")) {
    stand_in::report(cudaErrorLaunchOutOfResources);
    return;
  }
  stand_in::enqueue("a kernel", [&] {
    for (int index = body.count() - 1; index >= 0; --index) body(index);
  });
}

#include "nn/cuda/kernels.inc"

}  // namespace nn::cuda

namespace health::cuda {

template <typename Body>
void launch_check(const Body& body, Tally* tally) {
  stand_in::require(stand_in::on_card(tally, sizeof(Tally)), "the tally lies on the card");
  const auto report = [tally](const BadValue& finding) {
    tally->counts.differing += finding.mask != 0 ? 1 : 0;
    tally->counts.outside_bound += finding.outside_bound ? 1 : 0;
    if (const auto place = tally->counts.reported++; place < kMaxListed) tally->listed[place] = finding;
  };
  stand_in::enqueue("a kernel", [&] {
    for (std::uint64_t index = body.count; index > 0; --index) body(index - 1, report);
  });
}

template void launch_check(const WritePattern&, Tally*);
template void launch_check(const ReadPattern&, Tally*);
template void launch_check(const CheckProduct&, Tally*);

}  // namespace health::cuda
}  // namespace fewread
