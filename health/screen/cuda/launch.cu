#include <algorithm>

#include "health/screen/cuda/launch.hpp"

namespace fewread::health::cuda {
namespace {

constexpr unsigned kCheckThreads = 256;
constexpr std::uint64_t kMostBlocks = 1 << 20;

struct Report {
  Tally* tally;

  __device__ void operator()(const BadValue& finding) const {
    if (finding.mask != 0) atomicAdd(&tally->counts.differing, 1);
    if (finding.outside_bound) atomicAdd(&tally->counts.outside_bound, 1);
    const auto place = atomicAdd(&tally->counts.reported, 1);
    if (place < kMaxListed) tally->listed[place] = finding;
  }
};

template <typename Body>
__global__ void __launch_bounds__(kCheckThreads) check_each_index(const Body body, const Report report) {
  const std::uint64_t stride = std::uint64_t{gridDim.x} * kCheckThreads;
  for (std::uint64_t i = std::uint64_t{blockIdx.x} * kCheckThreads + threadIdx.x; i < body.count; i += stride) {
    body(i, report);
  }
}

}  // namespace

template <typename Body>
void launch_check(const Body& body, Tally* tally) {
  const auto blocks = static_cast<unsigned>(std::min(body.count / kCheckThreads + 1, kMostBlocks));
  check_each_index<<<blocks, kCheckThreads>>>(body, Report{tally});
}

template void launch_check(const WritePattern&, Tally*);
template void launch_check(const ReadPattern&, Tally*);
template void launch_check(const CheckProduct&, Tally*);

}  // namespace fewread::health::cuda
