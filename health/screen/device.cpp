#include "health/screen/device.hpp"

#include <algorithm>

#include "health/tensor_cores/tensor_core.hpp"

namespace fewread::health {

void BadValues::add(const BadValue& finding) {
  differing += finding.mask != 0 ? 1 : 0;
  outside_bound += finding.outside_bound ? 1 : 0;
  if (listed.size() < kMaxListed) listed.push_back(finding);
}

SumBound nearest_bound(int depth) { return {depth * 0x1p-24 / (1 - depth * 0x1p-24), "fp32 sums, rounded to nearest"}; }

SumBound gpu_bound(int capability, NumberType type, int depth) {
  if (type == NumberType::Fp32) return nearest_bound(depth);
  const std::map<int, std::string> models{{70, "V100"}, {80, "A100"}, {86, "A2"},
                                          {89, "Ada"},  {90, "H100"}, {100, "B200"}};
  const auto known = models.find(capability);
  const std::string gpu = known != models.end() ? known->second : "V100";
  // bf16 has fp16's block in every model. Splitting K shortens the chain of blocks by more than its additions cost.
  const double growth = std::max(tensor_core(gpu, kFp16).error_growth(depth), nearest_bound(depth).growth);
  return {growth, fmt::format("{} tensor cores{} or fp32 sums, whichever errs more", gpu,
                              known != models.end() ? "" : " (assumed: the coarsest model)")};
}

void DigitalDevice::flip(void* memory, std::uint64_t bit) {
  std::uint8_t* place = static_cast<std::uint8_t*>(memory) + bit / 8;
  std::uint8_t byte = 0;
  copy(&byte, place, 1);
  byte ^= 1U << bit % 8;
  copy(place, &byte, 1);
}

Option backend_option() {
  return option::choice("backend", "The part to screen. Without a usable GPU, cuda is refused.", {"cpu", "cuda"})
      .shown_as("NAME")
      .by_default("cpu");
}

std::unique_ptr<DigitalDevice> device_of(const Settings& settings) {
  const int threads = settings.count("threads");
  return settings.text("backend") == "cuda" ? cuda_device(threads) : cpu_device(threads);
}

}  // namespace fewread::health
