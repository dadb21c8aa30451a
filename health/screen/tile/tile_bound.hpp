// A few reads of a tile, held against what noise alone could give.
#pragma once

#include <set>
#include <vector>

#include "core/random.hpp"
#include "core/reference.hpp"

namespace fewread::health {

/// What a healthy tile's reads may differ from the reference by. Variances are in squared units of the weights.
struct HealthyNoise {
  double cell = 0;    ///< from each driven cell, fresh at every read
  double output = 0;  ///< from each output, fresh at every read, before the ADC
  /// Of each cell's lasting departure. Infinity leaves the cell out, with the others of its sum.
  Matrix fixed;
  Both<float> least_kept{1, 1};  ///< the share of a cell's current that the wires leave
  double conversions = 1;        ///< whose rounding adds up in one output, each counted by its step
};

/// A fault of the size that a test rules out passes it with at most this chance.
inline constexpr double kEscapeChance = 1e-3;

/// The driven lines are dealt at random into as many groups as there are reads, and get random signs. Read p drives
/// group g with entry (p, g) of a Hadamard matrix, so the transform of a sensed line's residuals gives the signed sum
/// of the deviations in each of its groups. Each sum has a known variance, and the false-alarm rate is split evenly
/// among them.
class BoundTest {
 public:
  /// `reads` is a power of two. With `only`, the other lines rest, and the rate is split among all the tile's cells,
  /// since earlier reads chose these lines. Nothing is read yet.
  BoundTest(const Reader& reader, const Reference& reference, const HealthyNoise& noise, int reads,
            double false_alarm_rate, Stream stream, const std::set<int>* only = nullptr);

  Direction direction() const { return direction_; }
  int reads() const { return probes_.rows(); }
  /// Of a driven line; -1 for one at rest.
  int group(int input) const { return groups_[input]; }
  /// Of the sum that holds the cell; infinite for a cell that is not watched.
  double bound(Cell cell) const { return at(bounds_, cell, INFINITY); }
  /// A lone cell this far from the reference crosses that bound, but for kEscapeChance. It is infinite where clipping
  /// or the wires could hide any fault.
  double ruled_out(Cell cell) const { return at(sizes_, cell, INFINITY); }
  /// The largest of those over the cells that are watched.
  double ruled_out() const { return ruled_out_; }
  std::int64_t unwatched_cells() const { return unwatched_; }

  /// Does the reads, and returns the largest sum as a multiple of its bound.
  double run(Reader& reader);
  /// After run(): the cell's deviation, if it alone made its sum.
  double deviation(Cell cell) const { return at(sums_, cell, 0) * probes_(0, cell.input(direction_)); }
  /// After run(): how many times wider than expected the sums lie, by their median. At least 1.
  double excess_noise() const;

 private:
  void draw_probes(const HealthyNoise& noise, int reads, Stream stream, const std::set<int>* only);
  void set_bounds(const HealthyNoise& noise, double false_alarm_rate, bool chosen);
  double size_despite_clipping(int line, double size) const;
  double at(const Matrix& by_group, Cell cell, double at_rest) const {
    const int own = group(cell.input(direction_));
    return own < 0 ? at_rest : by_group(own, cell.output(direction_));
  }

  const Reference& reference_;
  Direction direction_;
  OutputRange range_;
  std::vector<int> groups_;
  Matrix probes_;
  Matrix expected_;
  Matrix bounds_;  ///< a row for each group and a column for each sensed line, like the next two
  Matrix sizes_;
  Matrix sums_;
  double z_ = 0;  ///< a bound, in standard deviations
  double ruled_out_ = 0;
  std::int64_t unwatched_ = 0;
};

}  // namespace fewread::health
