// A real tile is read in full once, so that later checks look only for what is new.
#pragma once

#include <memory>

#include "chip/blueprint.hpp"

namespace fewread::chip {

/// Reads of a probe of zeros, in each direction.
inline constexpr int kOffsetReads = 16;

/// The matrix that a Reference expects forward reads to show.
Matrix acting_weights(const Reference& reference);

struct Measured {
  Matrix values;
  double variance = 0;  ///< of each, from the noise and the rounding of the reads
};

/// Reads a tile in one direction, less its channels' offsets, which it measures first. `repeats` must be at least 2,
/// since their differences give the variance.
class ZeroedReader {
 public:
  /// The reader and the chip must outlive this.
  ZeroedReader(Reader& reader, Direction direction, const Chip& believed);

  const std::vector<float>& offsets() const { return offsets_; }
  Measured read(const Matrix& probes, int repeats) const;
  /// Every cell, as outputs x inputs of a forward read: line by line, or all lines at once by a Hadamard matrix.
  Measured read_weights(int repeats, bool all_at_once) const;

 private:
  Reader& reader_;
  Direction direction_;
  const Chip& believed_;
  std::vector<float> offsets_;
};

/// What one full readout of a tile showed, with its day-one faults, its wires and its channels' errors.
struct Commissioning {
  /// The matrix that the tile acts as in each direction, outputs x inputs of a forward read. The two differ by the
  /// gains of their channels. The transposed one is empty for a tile that has no such reads.
  Both<Matrix> weights;
  Both<std::vector<float>> offsets;  ///< of each channel, in one phase
  float error = 0;                   ///< the standard deviation of each measured weight
  int reads = 0;

  /// Takes out faults that are known in another way.
  void remove(std::span<const Change> faults);
  /// For cells that were written again: only their channels' gains still hold. `then` models the tile as it was read.
  void forget(std::span<const Cell> cells, const Reference& then);
};

/// Reads every cell `repeats` times in each direction that the tile has, all lines at once where the outputs are noisy.
Commissioning commission(Reader& reader, const Chip& believed, int repeats);

/// A commissioned tile's Reference: its measured weights, carried forward by what the model expects of the time since.
class CommissionedReference final : public Reference {
 public:
  /// `then` and `now` model the tile at its commissioning and at this check. The spread of `now` is that of the change.
  CommissionedReference(const Commissioning& measured, const Reference& then, std::shared_ptr<const Reference> now,
                        Chip believed);

  Shape shape() const override { return now_->shape(); }
  float top() const override { return now_->top(); }
  Matrix expected(Direction direction, const Matrix& probes) const override;
  const CellModel& cells() const override { return cells_; }
  float spread() const override { return spread_; }

 private:
  std::shared_ptr<const Reference> now_;
  Chip believed_;
  Both<std::vector<float>> offsets_;
  Both<std::optional<PackedMatrix>> departures_;  ///< from the model, as far as they are expected to last
  CellModel cells_;
  float spread_ = 0;
};

}  // namespace fewread::chip
