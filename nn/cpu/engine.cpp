#include "nn/cpu/engine.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "core/interrupt.hpp"
#include "core/vector_level.hpp"
#include "nn/cpu/convolution.hpp"
#include "nn/cpu/stages.hpp"

namespace fewread::nn {
namespace {

// Early layers have large maps and few weights, so they take a few images at a time and keep the maps in the cache.
// Late layers have one window an image and 38 MB of transformed weights, so they take many.
constexpr int kLargeSide = 16;
constexpr int kEarlyBatch = 6;
constexpr int kLateBatch = 96;

/// Runs `work` on this thread and on `threads` - 1 others, and passes on what it throws.
void on_threads(int threads, const std::function<void()>& work) {
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread) others.push_back(std::async(std::launch::async, work));
  work();
  for (auto& other : others) other.get();
}

/// One layer of one weight set, which all threads share.
struct PackedLayer {
  std::optional<PackedConvolution> digital;  ///< absent in converter mode where no tile has a patch
  std::vector<PackedWeights> passes;
};

/// One thread's way through the network.
class Pipeline {
 public:
  Pipeline(const Network& network, const AnalogLayers* analog, const std::vector<PackedLayer>& packed)
      : network_(network), analog_(analog), packed_(packed), maps_(packed.size() + 1) {}

  void run(const Images& images, int first, int count, Matrix& logits) {
    const auto early = static_cast<size_t>(
        std::ranges::count_if(network_.layers, [](const Convolution& layer) { return layer.side >= kLargeSide; }));
    const Convolution& last_early = network_.layers[early - 1];
    gathered_.reshape(count, last_early.output_side(), last_early.outputs());
    for (int done = 0; done < count; done += kEarlyBatch) {
      check_interrupt();
      normalise(network_, images, first + done, std::min(kEarlyBatch, count - done), maps_[0]);
      for (size_t index = 0; index < early; ++index) run_layer(index);
      std::copy_n(maps_[early].at(0), maps_[early].size(), gathered_.at(done, 0, 0));
    }
    std::swap(maps_[early], gathered_);
    for (size_t index = early; index < packed_.size(); ++index) run_layer(index);
    classify(network_, maps_.back(), first, logits);
    std::swap(maps_[early], gathered_);
  }

 private:
  void run_layer(size_t index) {
    const Convolution& layer = network_.layers[index];
    const auto& [digital, passes] = packed_[index];
    const Activations& input = maps_[index];
    const Activations* shortcut = layer.shortcut ? &maps_[*layer.shortcut] : nullptr;
    if (!digital) {
      sums_.reshape(input.images(), layer.side, layer.outputs());
      std::fill_n(sums_.at(0), sums_.size(), 0.0F);
    } else if (analog_ != nullptr) {
      digital->sums(input, sums_, scratch_);
    } else {
      digital->apply(input, shortcut, maps_[index + 1], scratch_);
      return;
    }
    const UnfoldedInput unfolded(input);
    for (size_t i = 0; i < passes.size(); ++i) add_pass((*analog_)[index][i], passes[i], unfolded, sums_);
    finish_layer(layer, sums_, shortcut, maps_[index + 1]);
  }

  const Network& network_;
  const AnalogLayers* analog_;
  const std::vector<PackedLayer>& packed_;
  std::vector<Activations> maps_;  ///< each layer's input, and the last one's output
  Activations gathered_;
  Activations sums_;
  ConvolutionScratch scratch_;
};

class CpuEngine final : public Engine {
 public:
  CpuEngine(int threads, Images images)
      : Engine(images.labels), threads_(threads > 0 ? threads : omp_get_num_procs()), images_(std::move(images)) {}

  std::string device() const override { return "CPU, " + vector_level(); }

 private:
  std::vector<PackedLayer> pack(const Network& network, const AnalogLayers* analog) const {
    std::vector<PackedLayer> packed(network.layers.size());
    std::atomic<int> left = static_cast<int>(packed.size());
    on_threads(std::min<int>(threads_, left), [&] {
      for (int index = --left; index >= 0; index = --left) {
        const Convolution& layer = network.layers[index];
        if (analog == nullptr || layer.weights.max_abs() != 0) packed[index].digital.emplace(layer);
        if (analog == nullptr) continue;
        for (const AnalogPass& pass : (*analog)[index]) packed[index].passes.emplace_back(pass.weights);
      }
    });
    return packed;
  }

  Matrix run(const Network& network, const AnalogLayers* analog) const override {
    const std::vector<PackedLayer> packed = pack(network, analog);
    // Equal batches, the same number for each thread. No image's result depends on its batch.
    const auto parts = [](int whole, int part) { return (whole + part - 1) / part; };
    const int threads = std::min(threads_, parts(images(), kEarlyBatch));
    const int batches = parts(parts(images(), kLateBatch), threads) * threads;
    const int batch = parts(parts(images(), batches), kEarlyBatch) * kEarlyBatch;
    Matrix logits(images(), network.classes());
    std::atomic<int> next = 0;
    on_threads(threads, [&] {
      Pipeline pipeline(network, analog, packed);
      for (int first = next.fetch_add(batch); first < images(); first = next.fetch_add(batch)) {
        pipeline.run(images_, first, std::min(batch, images() - first), logits);
      }
    });
    return logits;
  }

  int threads_;
  Images images_;
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine(int threads, Images images) {
  return std::make_unique<CpuEngine>(threads, std::move(images));
}

}  // namespace fewread::nn
