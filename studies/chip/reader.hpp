#pragma once

#include <optional>
#include <utility>

#include "io/instrument_reader.hpp"
#include "studies/chip/chip.hpp"
#include "studies/chip/read_journal.hpp"

namespace fewread {

/// A UserChip behind the instrument of --hardware, read in working units. The command runs while this object lives.
class ChipReader final : public Reader {
 public:
  /// --hardware, --amplitude, --read-timeout and --max-reads.
  static Options options();
  /// The journal, if there is one, gets every read, and must outlive this.
  ChipReader(const Settings& settings, const UserChip& chip, ReadJournal* journal = nullptr);

  OutputRange range(Direction /*direction*/) const override { return chip_.range(); }
  /// The reads since the last call, in the user's units.
  Readings take_record() { return std::exchange(record_, {}); }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override;

  const UserChip& chip_;
  double amplitude_;
  std::optional<std::int64_t> most_reads_;
  InstrumentReader instrument_;
  ReadJournal* journal_;
  Readings record_;
};

}  // namespace fewread
