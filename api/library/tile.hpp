// A simulated tile with stuck cells.
#pragma once

#include <memory>
#include <vector>

#include "api/library/reader.hpp"
#include "decoders/fault_map.hpp"

namespace fewread {
inline namespace v1 {

/// The tile and the faults of `fewread locate --faults K` with the same flags. It is its own Reader.
class SimulatedTile final : public Reader {
 public:
  /// Flags: faults (default 0), noise (default 2%), instance, seed, and those of the tile.
  explicit SimulatedTile(const Flags& flags);
  ~SimulatedTile() override;

  OutputRange range(Direction direction) const override;
  /// What the baseline expects of the tile. It lives as long as the tile.
  const Reference& reference() const;

  /// The truth, for scoring, in order of the cells: every stuck cell, and those that deviate by `visible` or more.
  std::vector<Suspect> faults() const;
  std::vector<Suspect> visible_faults() const;

 private:
  struct Parts;

  explicit SimulatedTile(std::unique_ptr<Parts> parts);
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override;

  std::unique_ptr<Parts> parts_;
};

}  // namespace v1
}  // namespace fewread
