#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "core/matrix.hpp"

namespace fewread {

/// What a controller knows of its converters. `limit` and `step` are in the units of the outputs.
struct OutputRange {
  float limit = std::numeric_limits<float>::infinity();  ///< an output of this size was clipped
  float step = 0;
  float input_step = 0;  ///< probe entries are rounded to multiples of this; 0 for none
  int side = 0;          ///< 1 or -1 where only outputs of that sign clip

  bool clipped(float output) const {
    return std::abs(output) >= limit - step / 4 && static_cast<float>(side) * output >= 0;
  }
  /// False only if no output up to this size is clipped.
  bool may_clip(float size) const { return size >= limit - step / 4; }
};

/// Which probes cost a chip more than one operation of its array, or phase. Any probe may be read all the same.
struct InputLimits {
  bool one_sign = false;   ///< a phase drives its lines one way only
  bool one_level = false;  ///< and at one level, or the chip distorts the others
  int at_once = 0;         ///< it drives one group of this many neighbouring lines; 0 for all

  int group(int lines) const { return at_once > 0 && at_once < lines ? at_once : lines; }
  int groups(int lines) const { return (lines + group(lines) - 1) / group(lines); }
  /// Of a probe with random signs on every line.
  int dense_phases(int lines) const { return groups(lines) * (one_sign ? 2 : 1); }
};

/// The only way to a tile, simulated or real. It counts every read.
class Reader {
 public:
  Reader(Shape shape, bool forward_only) : shape_(shape), forward_only_(forward_only) {}
  virtual ~Reader() = default;

  /// One probe a row in, with entries within +-1; one row of outputs for each, averaged over `repeats` reads.
  Matrix read(Direction direction, const Matrix& probes, int repeats = 1);

  Shape shape() const { return shape_; }
  bool forward_only() const { return forward_only_; }
  virtual OutputRange range(Direction /*direction*/) const { return {}; }

  std::int64_t reads() const { return reads_.forward + reads_.transposed; }
  std::int64_t reads(Direction direction) const { return reads_[direction]; }

 protected:
  /// Does the reads. While it runs, reads() is still the number of the first of them.
  virtual Matrix measure(Direction direction, const Matrix& probes, int repeats) = 0;

 private:
  Shape shape_;
  bool forward_only_;
  Both<std::int64_t> reads_;
};

/// Probes, one a row, for each direction.
using Probes = Both<Matrix>;

/// Probes with the outputs that they gave.
struct Readings {
  Probes probes;
  Both<Matrix> outputs;
  int repeats = 1;  ///< reads averaged in each row of outputs
  Both<OutputRange> range;

  int count() const { return (probes.forward.rows() + probes.transposed.rows()) * repeats; }
  /// Adds later reads, and takes their repeats and ranges.
  void append(const Readings& later);
};

/// The probes are first rounded as the input converter would, so that the readings hold what was applied.
Readings read_all(Reader& reader, Probes probes, int repeats = 1);

}  // namespace fewread
