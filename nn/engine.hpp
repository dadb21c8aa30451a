// Inference on one set of images, for any number of weight sets.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "nn/cifar.hpp"
#include "nn/circuit.hpp"
#include "nn/network.hpp"

namespace fewread::nn {

enum class Backend : std::uint8_t { Cpu, Cuda };

/// Tf32 rounds a convolution's operands to 11 significant bits, and Fp16 also its results. Both need CUDA.
enum class Precision : std::uint8_t { Fp32, Tf32, Fp16 };

struct EngineSpec {
  Backend backend = Backend::Cpu;
  Precision precision = Precision::Fp32;
  int threads = 1;  ///< of one call on the CPU, or 0 for one a core; it changes no result
};

/// Several threads may call one engine at once. On CUDA they take turns.
class Engine {
 public:
  explicit Engine(std::vector<int> labels) : labels_(std::move(labels)) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// Images x classes, in weight space: each convolution is exact arithmetic on the network's weights.
  Matrix logits(const Network& network) const;
  /// With each tile's converters and digital corrections, always in fp32. The network holds the tiles' analog weights.
  Matrix logits(const Network& network, const Circuit& circuit) const;

  /// For each image 1 where the largest logit is the label's, and otherwise 0: the trials of a paired interval.
  /// An image with a logit that is not finite counts as wrong.
  std::vector<double> hits(const Matrix& logits) const;
  /// In percent.
  double accuracy(const Matrix& logits) const;
  int images() const { return static_cast<int>(labels_.size()); }
  /// The card's name, or the CPU's vector level.
  virtual std::string device() const = 0;

 private:
  /// `analog` is null in weight space. Otherwise `network` is the digital part, to which it adds.
  virtual Matrix run(const Network& network, const AnalogLayers* analog) const = 0;

  std::vector<int> labels_;
};

/// Refuses a backend or precision that cannot run here; it never falls back to another.
std::unique_ptr<Engine> make_engine(const EngineSpec& spec, Images images);

}  // namespace fewread::nn
