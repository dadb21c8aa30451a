#include "studies/setup/weight_source.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"
#include "io/safetensors.hpp"

namespace fewread::studies {
namespace {

constexpr int kTilesPerSplit = 12;
/// Of a network, in each split, unless it has so few matrices that more are needed.
constexpr int kTilesPerMatrix = 3;
constexpr Shape kBundledShape{256, 256};
constexpr std::string_view kNormal = "normal:";
/// Squares of weights must neither overflow nor vanish in single precision.
constexpr float kLeastTop = 1e-12F;
constexpr float kLargestTop = 1e12F;

}  // namespace

WeightSource::WeightSource(const std::string& source, std::optional<Shape> tile)
    : shape_(tile.value_or(kBundledShape)) {
  if (source.empty()) {
    load_bundled();
  } else if (source.starts_with(kNormal)) {
    load_normal(source);
  } else {
    load_file(source, tile.has_value());
  }
}

WeightSource::WeightSource(std::shared_ptr<const Network> network, Shape tile)
    : shape_(tile),
      files_(network->files),
      network_(std::move(network)),
      kind_("from the layers of " + network_->name) {
  const auto matrices = std::ranges::count(network_->layers, "", &Layer::digital);
  for (int index = 0; index < std::ssize(network_->layers); ++index) {
    const Layer& layer = network_->layers[index];
    if (!layer.digital.empty()) continue;
    const Matrix whole = network_->weights(index);
    const std::vector<nn::Placement> all = nn::map_to_tiles(index, layer.shape, tile);
    // They are spread evenly over the matrix, and go to the splits in turn. A lone tile serves both.
    const size_t count =
        2 * std::clamp<size_t>(all.size() / 2, 1, std::max<size_t>(kTilesPerMatrix, kTilesPerSplit / matrices));
    for (size_t n = 0; n < count; ++n) {
      const nn::Placement& placement = all[n * all.size() / count];
      Matrix own(tile);
      own.put({}, whole.block(placement.corner, placement.shape));
      if (!std::ranges::all_of(own.values(), [](float weight) { return std::abs(weight) <= kLargestTop; }))
        refuse("{}: layer {} has a weight that is not a number below 1e12. Check it.", network_->name,
               excerpt(layer.name));
      if (own.max_abs() < kLeastTop) continue;
      add(n % 2 == 0 ? Split::Evaluation : Split::Calibration, {network_->name, layer.name}, std::move(own));
    }
  }
  if (origins(Split::Evaluation).empty() || origins(Split::Calibration).empty())
    refuse("{}: no layer with weights goes on tiles. Choose some with --analog, such as '.*' for all.", network_->name);
}

void WeightSource::add(Split split, TileOrigin origin, Matrix weights) {
  Tiles& tiles = splits_[static_cast<size_t>(split)];
  tiles.origins.push_back(std::move(origin));
  tiles.weights.push_back(std::move(weights));
}

void WeightSource::load_bundled() {
  if (shape_.rows > kBundledShape.rows || shape_.cols > kBundledShape.cols) {
    refuse_option("tile",
                  "{}x{} is larger than the bundled tiles, 256x256. Add --weights normal:0.3 or a file of your own.",
                  shape_.rows, shape_.cols);
  }
  files_ = {io::bundled_file("tiles.safetensors")};
  kind_ = "of trained networks";
  for (auto& [name, tensor] : io::read_safetensors(files_[0]).tensors) {
    const std::vector<std::string> parts = split(name, '/');
    add(parts.at(2) == "calibration" ? Split::Calibration : Split::Evaluation, {parts[0], parts[1]},
        Matrix(kBundledShape, std::move(tensor.values)).block({}, shape_));
  }
}

void WeightSource::load_normal(const std::string& text) {
  normal_deviation_ = parse_fraction(text.substr(kNormal.size())).value_or(0);
  if (!(normal_deviation_ >= 1e-6 && normal_deviation_ <= 10)) {
    refuse_option("weights", "{} needs a standard deviation from 1e-6 to 10. Write it like normal:0.3.", excerpt(text));
  }
  kind_ = fmt::format("of normal weights (standard deviation {})", normal_deviation_);
  for (const Split split : {Split::Calibration, Split::Evaluation}) {
    for (int tile = 0; tile < kTilesPerSplit; ++tile)
      add(split, {fmt::format("draw{}", tile), fmt::format("draw{}", tile)}, {});
  }
}

void WeightSource::load_file(const std::string& source, bool cut) {
  const Matrix whole = read_matrix(source);
  files_ = {file_with_values(source)};
  kind_ = fmt::format("from {}", source);
  if (!cut) shape_ = whole.shape();
  if (std::min(shape_.rows, shape_.cols) < 2 || std::max(shape_.rows, shape_.cols) > kMaxLines) {
    refuse_option("weights",
                  "{} holds a {} x {} matrix, but a tile has 2 to {} lines each way. Give a matrix of outputs x "
                  "inputs, and --tile to cut a large one.",
                  source, whole.rows(), whole.cols(), kMaxLines);
  }
  if (shape_.rows > whole.rows() || shape_.cols > whole.cols()) {
    refuse_option("weights",
                  "{} holds a {} x {} matrix, which does not fill a {}x{} tile. Rows are outputs; transpose it, or "
                  "leave --tile out.",
                  source, whole.rows(), whole.cols(), shape_.rows, shape_.cols);
  }
  // Whole tiles go to the splits in turn. A tile of zeros has no scale, so it is passed over.
  int taken = 0;
  for (int row = 0; row + shape_.rows <= whole.rows(); row += shape_.rows) {
    for (int col = 0; col + shape_.cols <= whole.cols() && taken < 2 * kTilesPerSplit; col += shape_.cols) {
      Matrix tile = whole.block({row, col}, shape_);
      const float top = tile.max_abs();
      if (top == 0) continue;
      if (top < kLeastTop || top > kLargestTop) {
        refuse_option("weights", "the largest weight in a tile of {} is {}. Scale it to between {} and {}.", source,
                      top, kLeastTop, kLargestTop);
      }
      const std::string name = fmt::format("r{}c{}", row, col);
      add(taken++ % 2 == 0 ? Split::Evaluation : Split::Calibration, {name, name}, std::move(tile));
    }
  }
  if (taken == 0)
    refuse_option("weights", "every weight in {} is zero, so noise and rails have no scale. Give trained weights.",
                  source);
  // A lone tile serves both splits, with different faults, probes and noise.
  if (taken == 1) splits_[static_cast<size_t>(Split::Calibration)] = splits_[static_cast<size_t>(Split::Evaluation)];
}

std::string WeightSource::describe() const {
  const size_t count = origins(Split::Evaluation).size();
  return fmt::format("{} tile{} {}, {} x {}", count, count == 1 ? "" : "s", kind_, shape_.rows, shape_.cols);
}

Matrix WeightSource::weights(Split split, size_t tile, Stream stream) const {
  if (normal_deviation_ == 0) return splits_[static_cast<size_t>(split)].weights[tile];
  stream = stream.child(name_of(split)).child(tile);
  Matrix result(shape_);
  stream.fill_normal(result.values());
  result *= static_cast<float>(normal_deviation_);
  Draws redraws(stream);
  for (float& weight : result.values()) {
    while (std::abs(weight) > 1) weight = static_cast<float>(normal_deviation_ * redraws.normal());
  }
  return result;
}

}  // namespace fewread::studies
