#pragma once

#include "chip/wires.hpp"
#include "core/reader.hpp"
#include "repair/cell_code.hpp"

namespace fewread::repair {

/// What the repairs have the digital side do behind a tile: y_i = gain_i (W x)_i + shift_i sum(x) + patches x.
struct DigitalPart {
  /// The weights that the tile then acts as. Those given are behind the outputs' `scales`, if there are any.
  Matrix applied_to(Matrix weights, std::span<const float> scales) const;

  std::vector<Affine> rows;  ///< bring each row that was written later to the level of the others; empty for none
  std::vector<chip::Change> patches;
};

/// A tile as its network meets it. The reads are those of `inner`, which must outlive this.
class MendedReader final : public Reader {
 public:
  MendedReader(Reader& inner, DigitalPart digital)
      : Reader(inner.shape(), inner.forward_only()), inner_(inner), digital_(std::move(digital)) {}

  OutputRange range(Direction direction) const override { return inner_.range(direction); }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override;

  Reader& inner_;
  DigitalPart digital_;
};

}  // namespace fewread::repair
