#pragma once

#include <map>

#include "sim/simulated_reader.hpp"

namespace fewread::sim {

/// The reads that a last check must have taken to hold all that was asked of it.
class StoredReadCount {
 public:
  void note(std::uint64_t probe, std::int64_t times_read);
  std::int64_t reads() const { return reads_; }

 private:
  std::map<std::uint64_t, std::int64_t> by_probe_;
  std::int64_t reads_ = 0;
};

/// The stored reads of a tile's last check, which applied the same probes as this one, as many times. They hold that
/// check's read noise, 1/f noise, rounding and clipping. Each is made when it is asked for, and is the same each time.
class LastCheck final : public Reference {
 public:
  /// `earlier` is the tile at that check, `model` gives cells() and spread(), and `now` reads this check. They
  /// must outlive this, like `asked`.
  LastCheck(const Tile& earlier, const Reference& model, const SimulatedReader& now, Stream stream,
            StoredReadCount* asked = nullptr)
      : earlier_(earlier), model_(model), now_(now), stream_(stream), asked_(asked) {}

  Shape shape() const override { return model_.shape(); }
  float top() const override { return model_.top(); }
  Matrix expected(Direction direction, const Matrix& probes) const override;
  const CellModel& cells() const override { return model_.cells(); }
  float spread() const override { return model_.spread(); }
  bool measured() const override { return true; }

 private:
  const Tile& earlier_;
  const Reference& model_;
  const SimulatedReader& now_;
  Stream stream_;
  StoredReadCount* asked_;
};

}  // namespace fewread::sim
