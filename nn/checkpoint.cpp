#include "nn/checkpoint.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/safetensors.hpp"

namespace fewread::nn {
namespace {

constexpr double kBatchNormEpsilon = 1e-5;
constexpr int kMaxClasses = 10000;
constexpr const char* kCure = "Use a ResNet-9 checkpoint as scripts/train_resnet9.py saves it.";

struct LayerPlan {
  const char* name;
  bool pooled = false;
  std::optional<int> shortcut;
};

constexpr std::array<LayerPlan, 8> kResNet9{{{"conv1"},
                                             {"conv2", true},
                                             {"res1.0"},
                                             {"res1.1", false, 2},
                                             {"conv3", true},
                                             {"conv4", true},
                                             {"res2.0"},
                                             {"res2.1", false, 6}}};

using Dimensions = std::vector<std::int64_t>;

std::string spelled(const Dimensions& shape) {
  std::vector<std::string> sizes;
  for (const auto size : shape) sizes.push_back(std::to_string(size));
  return "[" + join(sizes, ", ") + "]";
}

bool all_finite(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// Hands out checked tensors, and remembers which were taken.
class Checkpoint {
 public:
  Checkpoint(const io::TensorSet& contents, const std::string& source) : contents_(contents), source_(source) {}

  bool has(const std::string& name) const { return contents_.tensors.contains(name); }

  /// The size of a tensor's first axis.
  int width(const std::string& name, int limit) const {
    const Dimensions& shape = find(name).shape;
    if (shape.empty() || shape[0] < 1 || shape[0] > limit) {
      reject(name, fmt::format("has shape {}, but its first size must be from 1 to {}", spelled(shape), limit));
    }
    return static_cast<int>(shape[0]);
  }

  const std::vector<float>& take(const std::string& name, const Dimensions& shape) {
    const io::Tensor& tensor = find(name);
    if (tensor.shape != shape) {
      reject(name, fmt::format("has shape {}, but the network needs {}", spelled(tensor.shape), spelled(shape)));
    }
    if (!all_finite(tensor.values)) reject(name, "holds a value that is not finite");
    taken_.insert(name);
    return tensor.values;
  }

  /// A tensor left over belongs to another architecture, whose logits would be wrong here.
  void check_all_taken() const {
    for (const auto& [name, tensor] : contents_.tensors) {
      if (!taken_.contains(name) && !name.ends_with(".num_batches_tracked")) reject(name, "is no part of a ResNet-9");
    }
  }

  /// One number a colour, none of them below `least`.
  std::array<float, kImageChannels> colours(const std::string& key, double least) const {
    const auto entry = contents_.metadata.find(key);
    const auto pieces = split(entry == contents_.metadata.end() ? "" : entry->second, ',');
    std::array<float, kImageChannels> values{};
    for (size_t colour = 0; colour < values.size(); ++colour) {
      const auto value = pieces.size() == values.size() ? parse_number(pieces[colour]) : std::nullopt;
      if (!value || !(*value >= least && *value <= 1)) {
        refuse("{}: the metadata needs '{}' of the training pixels: three numbers from {} to 1, as in 0.5,0.5,0.5. {}",
               source_, key, least, kCure);
      }
      values[colour] = static_cast<float>(*value);
    }
    return values;
  }

  [[noreturn]] void reject(const std::string& name, const std::string& fault) const {
    refuse("{}: tensor {} {}. {}", source_, excerpt(name), fault, kCure);
  }

 private:
  const io::Tensor& find(const std::string& name) const {
    if (!has(name)) reject(name, "is missing");
    return contents_.tensors.at(name);
  }

  const io::TensorSet& contents_;
  const std::string& source_;
  std::set<std::string> taken_;
};

/// gamma (W x + b - mean) / sqrt(variance + epsilon) + beta, as new weights and a new bias.
Convolution folded(Checkpoint& checkpoint, const std::string& name, int inputs, int outputs) {
  Convolution layer{.name = name};
  layer.weights = Matrix({outputs, inputs * kKernelTaps}, checkpoint.take(name + ".0.weight", {outputs, inputs, 3, 3}));
  layer.bias =
      checkpoint.has(name + ".0.bias") ? checkpoint.take(name + ".0.bias", {outputs}) : std::vector<float>(outputs);
  const auto& gamma = checkpoint.take(name + ".1.weight", {outputs});
  const auto& beta = checkpoint.take(name + ".1.bias", {outputs});
  const auto& mean = checkpoint.take(name + ".1.running_mean", {outputs});
  const auto& variance = checkpoint.take(name + ".1.running_var", {outputs});
  for (int row = 0; row < outputs; ++row) {
    if (variance[row] < 0) checkpoint.reject(name + ".1.running_var", "holds a negative variance");
    const double scale = gamma[row] / std::sqrt(variance[row] + kBatchNormEpsilon);
    for (float& weight : layer.weights.row(row)) weight = static_cast<float>(weight * scale);
    layer.bias[row] = static_cast<float>((layer.bias[row] - mean[row]) * scale + beta[row]);
  }
  if (!all_finite(layer.weights.values()) || !all_finite(layer.bias)) {
    checkpoint.reject(name + ".0.weight", "overflows once its batch norm is folded in");
  }
  return layer;
}

}  // namespace

Network resnet9_from(const io::TensorSet& contents, const std::string& source) {
  Checkpoint checkpoint(contents, source);
  Network network;
  int channels = kImageChannels;
  int side = kImageSide;
  for (const auto& [name, pooled, shortcut] : kResNet9) {
    const int outputs =
        shortcut ? network.layers[*shortcut].inputs() : checkpoint.width(std::string(name) + ".0.weight", kMaxChannels);
    Convolution& layer = network.layers.emplace_back(folded(checkpoint, name, channels, outputs));
    layer.side = side;
    layer.pooled = pooled;
    layer.shortcut = shortcut;
    channels = outputs;
    side = layer.output_side();
  }
  const int classes = checkpoint.width("classifier.2.weight", kMaxClasses);
  network.classifier = Matrix({classes, channels}, checkpoint.take("classifier.2.weight", {classes, channels}));
  network.classifier_bias = checkpoint.take("classifier.2.bias", {classes});
  checkpoint.check_all_taken();
  network.mean = checkpoint.colours("mean", 0);
  network.deviation = checkpoint.colours("std", 0.001);
  return network;
}

Network load_network(const std::filesystem::path& path) {
  return resnet9_from(io::read_safetensors(path), path.string());
}

}  // namespace fewread::nn
