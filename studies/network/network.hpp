// All that the studies ask of a network: named matrices, and a score of other values in their place.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "nn/calibration.hpp"

namespace fewread::studies {

struct Layer {
  std::string name;
  Shape shape;           ///< outputs x inputs
  std::string digital;   ///< why it is not on tiles; empty for a layer that is
  double positions = 1;  ///< how often a sample multiplies by it
};

struct ScoreKind {
  /// In percent, of samples that are each 0 or 100.
  bool is_accuracy() const { return name == "accuracy"; }

  std::string name = "score";
  bool higher_is_better = true;
  bool logarithmic = false;  ///< the score is exp of the samples' mean, as a perplexity is; otherwise that mean
};

/// One value for each sample.
using Scores = std::vector<double>;

/// What a matrix acts as on a chip.
struct Acting {
  Matrix weights;
  std::vector<float> bias;  ///< added to its outputs; empty for none
};

/// For each layer that is on tiles, by its place among all the layers.
using ActingLayers = std::function<Acting(int layer)>;

class Network {
 public:
  virtual ~Network() = default;

  virtual Matrix weights(int layer) const = 0;
  /// From calibration data, for the columns of each placement. Empty, as a whole or for one, where they are unknown.
  virtual std::vector<nn::InputMoments> input_moments(const std::vector<nn::Placement>& /*tiles*/) const { return {}; }
  /// For each layer and each of its outputs, how much a unit error there disturbs the network's own outputs, in the
  /// mean square. Empty where that is unknown.
  virtual std::vector<std::vector<float>> output_harms() const { return {}; }
  /// Only with `scoring`. A network with many samples may keep a different set of them for each `slice`.
  virtual Scores score(const ActingLayers& /*acting*/, size_t /*slice*/) const { return {}; }
  virtual int first_sample(size_t /*slice*/) const { return 0; }

  std::string name;  ///< as a sentence has it
  std::vector<Layer> layers;
  std::optional<ScoreKind> scoring;
  int samples = 0;                 ///< of a score, where that is known beforehand
  bool calibrated = false;         ///< it knows its inputs
  bool built_in = false;           ///< the ResNet-9. Several threads may score it at once
  bool only_collects = false;      ///< it wants the weights at the end of a life, and gives no score
  std::vector<std::string> files;  ///< for StudyLayout::inputs
  TextMap frozen;                  ///< for StudyLayout::implied
};

}  // namespace fewread::studies
