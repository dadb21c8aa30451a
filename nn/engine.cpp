#include "nn/engine.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/vector_math.hpp"
#include "gpu/device.hpp"
#include "nn/cpu/engine.hpp"
#include "nn/cuda/engine.hpp"

namespace fewread::nn {

Matrix Engine::logits(const Network& network) const {
  validate(network);
  return run(network, nullptr);
}

Matrix Engine::logits(const Network& network, const Circuit& circuit) const {
  validate(network);
  const SplitNetwork parts = split_network(network, circuit);
  return run(parts.digital, &parts.analog);
}

std::vector<double> Engine::hits(const Matrix& logits) const {
  if (logits.rows() != images()) throw std::invalid_argument("the logits are not those of this engine's images");
  std::vector<double> result(labels_.size());
  for (int image = 0; image < images(); ++image) {
    const auto row = logits.row(image);
    const bool finite = std::ranges::all_of(row, [](float logit) { return std::isfinite(logit); });
    result[image] = finite && arg_max(row) == labels_[image] ? 1 : 0;
  }
  return result;
}

double Engine::accuracy(const Matrix& logits) const {
  const std::vector<double> trials = hits(logits);
  return 100 * std::reduce(trials.begin(), trials.end()) / images();
}

std::unique_ptr<Engine> make_engine(const EngineSpec& spec, Images images) {
  if (images.count() == 0 || images.pixels.size() != images.count() * kImageBytes) {
    throw std::invalid_argument("an engine needs at least one image, and a label for each");
  }
  if (spec.backend == Backend::Cuda) {
    gpu::require_gpu();
#if FEWREAD_HAS_CUDA
    return make_cuda_engine(spec.precision, images);
#endif
  }
  if (spec.precision != Precision::Fp32) throw std::invalid_argument("the CPU computes in fp32 only");
  return make_cpu_engine(spec.threads, std::move(images));
}

}  // namespace fewread::nn
