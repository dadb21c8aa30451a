#pragma once

#include <functional>
#include <set>

#include "repair/digital_part.hpp"
#include "repair/input_metric.hpp"
#include "repair/repairs.hpp"
#include "repair/written_tile.hpp"

namespace fewread::repair {

/// What an error in a tile's weights does to its network. Each part is asked for only if a repair needs it.
struct Stakes {
  std::function<const InputMetric&()> inputs;
  std::function<std::span<const float>()> outputs;  ///< the harm of a unit error in each
};

/// What a check says of a cell that it found.
struct Located {
  Cell cell;
  float deviation = 0;  ///< as the reads see it
  std::optional<int> plane;
  std::optional<bool> stuck_high;
};

/// Repairs one tile by writes and patches. It knows only what it is told and what it reads.
///
/// Healthy devices drift and stuck ones do not, so what cancels a stuck device at one age fails to at another. A write
/// is planned for the age that it is told to serve at. Patches, and the gains of rewritten rows, follow the mean drift.
class Upkeep {
 public:
  Upkeep(std::shared_ptr<const chip::Blueprint> believed, Repairs repairs, Stakes stakes);

  const WrittenTile& tile() const { return tile_; }
  void set_time(double now) { tile_.set_time(now); }

  void learn(Cell cell, const StuckMode& mode);
  /// `reach` is as in CellModel. A cell that is known already has its rail corrected.
  void learn(const Located& found, std::span<const Both<Matrix>> reach);
  /// For a cell that a spare has replaced.
  void forget(Cell cell);

  /// Acts on what was learned since the last time, and returns the cells that it wrote. With `whole`, that is all.
  std::vector<Cell> repair(Reader& reader, Writer& writer, double serve_at, bool whole);

  DigitalPart digital() const;
  /// What drift has done to the weights since the tile was last written as a whole.
  Affine drift() const { return tile_.code().of_weights(tile_.drift(tile_.now() - tile_written_)); }
  /// Whether a patch, a partner or the rest of its row makes up for a stuck cell, to within this much.
  bool makes_up_for(Cell cell, float within) const;
  int patches() const { return static_cast<int>(patched_.size()); }
  /// Of the table of patches and the rows' gains.
  double bytes() const;

 private:
  /// How drift acts on a write by the time that it is to serve.
  struct Outlook {
    Affine devices;  ///< that are written now
    Affine weights;  ///< that those hold
    Affine row;      ///< on the weights of their row, which may be older
  };

  Outlook outlook(double row_age, double serve_at) const;
  /// Fills in the values with which a cell comes nearest to `aim`, and returns the weight that it then acts as.
  float plan_cell(Cell cell, float aim, const Outlook& ahead, PlaneValues& values) const;
  /// The weights that a cell can be made to act as.
  chip::Rails options(Cell cell, const Outlook& ahead) const;
  void choose_patches(double serve_at, bool whole);
  void rebalance(int row, const Outlook& ahead);
  void write_plainly(Writer& writer, std::span<const Cell> cells, const std::function<Outlook(int row)>& outlook_of);
  void write_with_feedback(Reader& reader, Writer& writer, std::span<const int> rows, const Outlook& ahead);

  WrittenTile tile_;
  Repairs repairs_;
  Stakes stakes_;
  Matrix wanted_;
  Matrix aims_;  ///< what each cell is meant to act as; they differ where a row has been rebalanced
  std::set<Cell> patched_;
  std::set<Cell> pending_;  ///< learned, or put out of the table, since the last repair
  double serve_at_ = 0;
  double tile_written_ = 0;
  std::vector<double> rows_written_;
};

}  // namespace fewread::repair
