#pragma once

#include <chrono>
#include <optional>

#include "core/reader.hpp"

namespace fewread {

/// Passes reads on to another Reader, times them and, if asked, keeps them.
class RecordingReader final : public Reader {
 public:
  /// `record`, if given, receives each probe with its outputs.
  /// Reads past `most_reads` are refused.
  RecordingReader(Reader& inner, Readings* record, std::optional<int> most_reads = {})
      : Reader(inner.shape(), inner.forward_only()), inner_(inner), record_(record), most_reads_(most_reads) {}

  OutputRange range(Direction direction) const override { return inner_.range(direction); }
  /// The time since construction that was not spent in reading.
  double seconds_between_reads() const {
    return std::chrono::duration<double>(Clock::now() - started_ - reading_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;

  Matrix measure(Direction direction, const Matrix& probes, int repeats) override;

  Reader& inner_;
  Readings* record_;
  std::optional<int> most_reads_;
  Clock::time_point started_ = Clock::now();
  Clock::duration reading_{};
};

}  // namespace fewread
