// fp32 runs Winograd's transforms around cuBLAS. They would amplify the rounding of tf32 and fp16, so those run cuDNN's
// direct convolutions on the tensor cores.
#include "nn/cuda/engine.hpp"

#if FEWREAD_HAS_CUDA
#include <cuda_fp16.h>

#include <algorithm>
#include <mutex>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "gpu/cublas.hpp"
#include "gpu/cudnn.hpp"
#include "gpu/device.hpp"
#include "gpu/runtime.hpp"
#include "nn/cuda/bodies.hpp"

namespace fewread::nn::cuda {
namespace {

/// The values in a batch's largest buffer: 1.2 GB in fp32, which is 1,024 images of ResNet-9.
constexpr std::int64_t kBatchValues = std::int64_t{9} << 25;
/// All the buffers together take a few times as much, so a smaller card has smaller batches.
constexpr size_t kCardBytesPerValue = 32;

template <typename Body>
void start(const Body& body) {
  launch(body);
  gpu::check_cuda(cudaGetLastError(), "starting a kernel");
}

/// cuDNN would silently compute in fp32 on an older card.
void require_tf32() {
  if (gpu::card_properties().major < 8)
    refuse("--precision: tf32 needs an Ampere GPU or a later one, and this is {}. Use fp16 or fp32.", gpu::gpu_name());
}

/// The size of equal batches. It depends on the network, the image count and the card's model alone, and so do the
/// results.
int batch_size(const Network& network, const AnalogLayers* analog, int images) {
  std::int64_t largest = 1;
  for (size_t index = 0; index < network.layers.size(); ++index) {
    const Convolution& layer = network.layers[index];
    int per_position = padded(std::max(layer.inputs(), layer.outputs())) * winograd::kPoints / 16;
    if (analog != nullptr) {
      for (const AnalogPass& pass : (*analog)[index]) per_position = std::max(per_position, pass.weights.cols());
    }
    largest = std::max(largest, std::int64_t{layer.positions()} * per_position);
  }
  const auto room = static_cast<std::int64_t>(gpu::card_properties().totalGlobalMem / kCardBytesPerValue);
  const std::int64_t limit = std::clamp<std::int64_t>(std::min(kBatchValues, room) / largest, 1, 4096);
  const std::int64_t batches = (images + limit - 1) / limit;
  return static_cast<int>((images + batches - 1) / batches);
}

/// The card's memory and libraries, kept from one weight set to the next.
class Device {
 public:
  Device(Precision precision, const Images& images) : precision_(precision), images_(images.count()) {
    if (precision == Precision::Tf32) require_tf32();
    if (precision != Precision::Fp32) cudnn_ = gpu::Cudnn::load();
    pixels_.upload(std::span(images.pixels));
  }

  Matrix logits(const Network& network, const AnalogLayers* analog) {
    layers_.resize(network.layers.size());
    maps_.resize(layers_.size() + 1);
    const int channels = network.classifier.cols();
    features_.reserve<float>(static_cast<size_t>(images_) * channels);
    if (analog == nullptr && precision_ == Precision::Fp16) {
      extract_features<__half>(network, analog);
    } else {
      extract_features<float>(network, analog);
    }
    Matrix result(images_, network.classes());
    const Matrix classifier = network.classifier.transposed();
    cublas_.multiply({images_, channels, network.classes()}, features_.data<float>(),
                     classifier_.upload(classifier.values()), products_.reserve<float>(result.values().size()));
    products_.download(result.values());
    for (int image = 0; image < images_; ++image) {
      std::ranges::transform(result.row(image), network.classifier_bias, result.row(image).begin(), std::plus());
    }
    return result;
  }

 private:
  struct Pass {
    gpu::DeviceBuffer weights, row_gains, col_gains;
  };

  struct Layer {
    gpu::DeviceBuffer given, weights, bias;
    std::vector<Pass> passes;
  };

  template <typename T>
  void extract_features(const Network& network, const AnalogLayers* analog) {
    const bool winograd = analog != nullptr || precision_ == Precision::Fp32;
    for (size_t index = 0; index < layers_.size(); ++index) {
      upload<T>(network.layers[index], winograd, layers_[index]);
      if (analog != nullptr) upload((*analog)[index], layers_[index].passes);
    }
    const int batch = batch_size(network, analog, images_);
    const int channels = network.classifier.cols();
    for (int next = 0; next < images_; next += batch) {
      check_interrupt();
      const size_t first = std::min(next, images_ - batch);  // The last batch overlaps, so that all have one shape.
      Maps maps = normalise<T>(network, first, batch);
      for (size_t index = 0; index < layers_.size(); ++index) {
        const Convolution& layer = network.layers[index];
        const Maps sums{batch, layer.side, padded(layer.outputs())};
        const Maps after{batch, layer.output_side(), sums.channels};
        const Epilogue<T> epilogue{layers_[index].bias.data<float>(),
                                   layer.shortcut ? maps_[*layer.shortcut].data<T>() : nullptr, layer.pooled,
                                   maps_[index + 1].reserve<T>(after.size())};
        if (!winograd) {
          run_direct(index, maps, sums, epilogue);
        } else if constexpr (std::is_same_v<T, float>) {
          analog != nullptr ? run_converted(index, (*analog)[index], maps, sums, epilogue)
                            : run_winograd(index, maps, sums, epilogue);
        }
        maps = after;
      }
      start(PoolAll<T>{maps_.back().data<T>(), maps, channels, features_.data<float>() + first * channels});
    }
  }

  template <typename T>
  static void upload(const Convolution& layer, bool winograd, Layer& device) {
    const int inputs = padded(layer.inputs());
    const int outputs = padded(layer.outputs());
    std::vector<float> bias = layer.bias;
    bias.resize(outputs);
    device.bias.upload<float>(bias);
    const Kernels kernels{device.given.upload(layer.weights.values()), layer.inputs(), layer.outputs()};
    const size_t pairs = static_cast<size_t>(inputs) * outputs;
    if (winograd) {
      start(TransformWeights{kernels, inputs, outputs, device.weights.reserve<float>(pairs * winograd::kPoints)});
    } else {
      start(ReorderWeights<T>{kernels, inputs, outputs, device.weights.reserve<T>(pairs * kKernelTaps)});
    }
  }

  static void upload(const std::vector<AnalogPass>& passes, std::vector<Pass>& device) {
    device.resize(std::max(device.size(), passes.size()));
    for (size_t i = 0; i < passes.size(); ++i) {
      device[i].weights.upload<float>(passes[i].weights.transposed().values());
      device[i].row_gains.upload<float>(passes[i].row_gains);
      device[i].col_gains.upload<float>(passes[i].col_gains);
    }
  }

  template <typename T>
  Maps normalise(const Network& network, size_t first, int count) {
    const Maps maps{count, kImageSide, padded(kImageChannels)};
    Normalise<T> body{.pixels = pixels_.data<std::uint8_t>() + first * kImageBytes,
                      .maps = maps,
                      .output = maps_[0].reserve<T>(maps.size())};
    for (int colour = 0; colour < kImageChannels; ++colour) {
      body.scale.at[colour] = 1 / (255 * network.deviation[colour]);
      body.offset.at[colour] = network.mean[colour] / network.deviation[colour];
    }
    start(body);
    return maps;
  }

  void run_winograd(size_t index, Maps input, Maps output, const Epilogue<float>& epilogue) {
    const size_t rows = static_cast<size_t>(input.windows()) * winograd::kPoints;
    auto* points = operands_.reserve<float>(rows * input.channels);
    auto* products = products_.reserve<float>(rows * output.channels);
    start(TransformInputs{maps_[index].data<float>(), input, points});
    cublas_.multiply({input.windows(), input.channels, output.channels, winograd::kPoints}, points,
                     layers_[index].weights.data<float>(), products);
    start(TransformOutputs{products, output, epilogue});
  }

  template <typename T>
  void run_direct(size_t index, Maps input, Maps output, const Epilogue<T>& epilogue) {
    const gpu::GpuConvolution shape{input.images, input.side, input.channels, output.channels,
                                    std::is_same_v<T, __half>};
    const Layer& layer = layers_[index];
    cudnn_->convolve(shape, maps_[index].data<T>(), layer.weights.data<T>(), sums_.reserve<T>(output.size()));
    start(Finish<T>{sums_.data<T>(), output, epilogue});
  }

  void run_converted(size_t index, const std::vector<AnalogPass>& passes, Maps input, Maps output,
                     const Epilogue<float>& epilogue) {
    auto* sums = sums_.reserve<float>(output.size());
    run_winograd(index, input, output, {.output = sums});
    const size_t positions = input.positions();
    for (size_t i = 0; i < passes.size(); ++i) {
      const AnalogPass& pass = passes[i];
      const Pass& device = layers_[index].passes[i];
      const TileLines cols{pass.corner.col, pass.weights.cols(), device.col_gains.data<float>(), pass.dac};
      const TileLines rows{pass.corner.row, pass.weights.rows(), device.row_gains.data<float>(), pass.adc};
      auto* driven = operands_.reserve<float>(positions * cols.count);
      auto* partial = products_.reserve<float>(positions * rows.count);
      start(DriveTile{maps_[index].data<float>(), input, cols, driven});
      cublas_.multiply({input.positions(), cols.count, rows.count}, driven, device.weights.data<float>(), partial);
      start(SenseTile{partial, output, rows, sums});
    }
    start(Finish<float>{sums, output, epilogue});
  }

  Precision precision_;
  int images_;
  gpu::Cublas cublas_;
  std::unique_ptr<gpu::Cudnn> cudnn_;
  std::vector<Layer> layers_;
  std::vector<gpu::DeviceBuffer> maps_;  ///< each layer's input, and the last one's output
  gpu::DeviceBuffer pixels_, operands_, products_, sums_, features_, classifier_;
};

class CudaEngine final : public Engine {
 public:
  CudaEngine(Precision precision, const Images& images) : Engine(images.labels), device_(precision, images) {}

  std::string device() const override { return gpu::gpu_name(); }

 private:
  Matrix run(const Network& network, const AnalogLayers* analog) const override {
    const std::scoped_lock turn(mutex_);
    return device_.logits(network, analog);
  }

  mutable std::mutex mutex_;
  mutable Device device_;
};

}  // namespace
}  // namespace fewread::nn::cuda

std::unique_ptr<fewread::nn::Engine> fewread::nn::make_cuda_engine(Precision precision, const Images& images) {
  return std::make_unique<cuda::CudaEngine>(precision, images);
}
#endif
