#pragma once

#include <optional>
#include <utility>

#include "io/instrument.hpp"
#include "studies/own_tile/own_tile.hpp"
#include "studies/own_tile/read_journal.hpp"

namespace fewread::studies {

struct HardwareSpec {
  io::InstrumentSpec instrument;
  std::optional<double> amplitude;  ///< sent for a probe entry of 1; none for that of the last check, or else 1
  std::optional<int> max_reads;
};

/// An OwnTile behind an instrument, read in working units. The command runs while this object lives.
class OwnTileReader final : public Reader {
 public:
  /// The journal, if there is one, gets every read, and must outlive this.
  OwnTileReader(const HardwareSpec& spec, const OwnTile& tile, ReadJournal* journal = nullptr);

  OutputRange range(Direction /*direction*/) const override { return tile_.range(); }
  double amplitude() const { return amplitude_; }
  /// The reads since the last call, in the user's units.
  Readings take_record() { return std::exchange(record_, {}); }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override;

  const OwnTile& tile_;
  double amplitude_;
  std::optional<std::int64_t> most_reads_;
  io::Instrument instrument_;
  ReadJournal* journal_;
  Readings record_;
};

}  // namespace fewread::studies
