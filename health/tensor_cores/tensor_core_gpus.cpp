// The parameters of each GPU's tensor cores. docs/topics/tensor-cores.md says which of them hardware results confirm.
#include <algorithm>
#include <cctype>

#include "core/error.hpp"
#include "core/text.hpp"
#include "health/tensor_cores/tensor_core.hpp"

namespace fewread::health {
namespace {

constexpr int kNone = TensorCore::kLowestExponent;

struct Unit {
  int block = 0;  ///< 0: the GPU lacks the format
  int aligned_bits = 0;
  int min_exponent_fp32 = kNone;
  int min_exponent_fp16 = kNone;
};

struct Generation {
  Unit fp16;
  Unit bf16;
  Unit tf32;
  Unit fp8;
  bool widens_fp8 = false;
  bool direct_fp8_gives_fp16 = true;

  Unit unit(const FloatFormat& input) const {
    if (input == kFp16) return fp16;
    if (input == kBf16) return bf16;
    if (input == kTf32) return tf32;
    return input.word_bits == 8 ? fp8 : Unit{};
  }
};

constexpr Generation kVolta{.fp16 = {4, 23, kNone, -19}};
constexpr Generation kAmpere{{8, 24, -132, -20}, {8, 24, -132}, {4, 24, -132}};
constexpr Generation kAda{kAmpere.fp16, kAmpere.bf16, kAmpere.tf32, {16, 13}};
constexpr Generation kHopper{{16, 25, -133, -21}, {16, 25, -133}, {8, 25, -133}, {32, 13}, true};
constexpr Generation kBlackwell{kHopper.fp16, kHopper.bf16, kHopper.tf32, {32, 25}, true, false};

using Gpu = std::pair<std::string_view, Generation>;
constexpr std::array kGpus{Gpu{"V100", kVolta},  Gpu{"A100", kAmpere}, Gpu{"A2", kAmpere},
                           Gpu{"A30", kAmpere},  Gpu{"Ada", kAda},     Gpu{"L40S", kAda},
                           Gpu{"H100", kHopper}, Gpu{"H200", kHopper}, Gpu{"B200", kBlackwell}};

const Gpu& find_gpu(std::string_view name) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  for (const Gpu& gpu : kGpus) {
    if (std::ranges::equal(gpu.first, name, {}, lower, lower)) return gpu;
  }
  refuse("{} is not a GPU with a model. {}", excerpt(name), suggest(name, tensor_core_gpus()));
}

}  // namespace

std::vector<std::string> tensor_core_gpus() { return each<std::string>(kGpus, &Gpu::first); }

TensorCore custom_tensor_core(const FloatFormat& input, const FloatFormat& output, int block, int aligned_bits) {
  return {.input = input,
          .output = output,
          .block = block,
          .aligned_bits = aligned_bits,
          .result_bits = std::min(aligned_bits, output.fraction_bits),
          .rounding = output == kFp16 ? RoundingRule::NearestEven : RoundingRule::TowardZero};
}

TensorCore tensor_core(std::string_view gpu, const FloatFormat& input, const FloatFormat& output, MmaPath path) {
  const auto& [name, generation] = find_gpu(gpu);
  if (generation.unit(input).block == 0) {
    std::vector<std::string> formats;
    for (const FloatFormat& format : kFloatFormats) {
      if (generation.unit(format).block > 0) formats.emplace_back(format.name);
    }
    refuse("the {}'s tensor cores take no {} inputs. Use one of: {}.", name, input.name, join(formats, ", "));
  }
  const bool fp8 = input.word_bits == 8;
  if (output == kFp16 && input != kFp16 && !fp8) refuse("{} inputs give no fp16 results. Use fp32.", input.name);
  if (path == MmaPath::Widened && !(fp8 && generation.widens_fp8)) {
    refuse("the {} has no widened path for {}. Use the direct path.", name, input.name);
  }
  if (path == MmaPath::Direct && fp8 && output == kFp16 && !generation.direct_fp8_gives_fp16) {
    refuse("the {}'s direct path from {} to fp16 is not modelled. Use the widened path, or fp32.", name, input.name);
  }
  const Unit unit = path == MmaPath::Widened ? generation.fp16 : generation.unit(input);
  TensorCore core = custom_tensor_core(input, output, unit.block, unit.aligned_bits);
  core.min_exponent = output == kFp16 ? unit.min_exponent_fp16 : unit.min_exponent_fp32;
  core.path = path;
  core.check();
  return core;
}

}  // namespace fewread::health
