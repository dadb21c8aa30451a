#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <memory>
#include <optional>
#include "core/matrix.hpp"
#include "core/random.hpp"
#include "studies/network/network.hpp"

namespace fewread::studies {

/// Designs are chosen on the calibration split, and reported on the evaluation split.
enum class Split : std::uint8_t { Calibration, Evaluation };

constexpr const char* name_of(Split split) { return split == Split::Calibration ? "calibration" : "evaluation"; }

/// Where a tile's weights come from. Tiles that share either part may behave alike.
struct TileOrigin {
  std::string checkpoint;
  std::string layer;
};

/// The weights behind --weights and --tile: the bundled tiles, normal weights, or a user's matrix cut into tiles.
class WeightSource {
 public:
  /// `source` is a file, "normal:STD", or empty for the bundled tiles. Without a shape, a file is one tile.
  explicit WeightSource(const std::string& source = "", std::optional<Shape> tile = {});
  /// Tiles from every matrix of a network that is not digital. Those at a matrix's edge are filled up with zeros.
  WeightSource(std::shared_ptr<const Network> network, Shape tile);

  Shape shape() const { return shape_; }
  /// Those that were read.
  const std::vector<std::string>& files() const { return files_; }
  /// Null for any other source.
  const Network* network() const { return network_.get(); }
  /// "12 tiles of trained networks, 256 x 256".
  std::string describe() const;

  const std::vector<TileOrigin>& origins(Split split) const { return splits_[static_cast<size_t>(split)].origins; }
  /// Only normal weights depend on the stream.
  Matrix weights(Split split, size_t tile, Stream stream) const;

 private:
  struct Tiles {
    std::vector<TileOrigin> origins;
    std::vector<Matrix> weights;
  };

  void add(Split split, TileOrigin origin, Matrix weights);
  void load_bundled();
  void load_normal(const std::string& text);
  void load_file(const std::string& source, bool cut);

  Shape shape_;
  std::vector<std::string> files_;
  std::shared_ptr<const Network> network_;
  std::string kind_;
  double normal_deviation_ = 0;
  std::array<Tiles, 2> splits_;
};

}  // namespace fewread::studies
