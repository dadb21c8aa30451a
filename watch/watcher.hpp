// The firmware's core behind a Reader. It is given no weights, and no Reference.
#pragma once

#include <exception>
#include <string>
#include <vector>

#include "core/reader.hpp"
#include "watch/firmware/fewread_watch.h"

namespace fewread::watch {

/// What a data sheet says of a tile. Values are in the unit of the Reader's outputs.
struct WatchSpec {
  Shape shape;
  float top = 1;  ///< the largest weight
  float low_rail = -1;
  float high_rail = 1;
  float step = 0;
  bool on_rails = true;  ///< as in frw_config, like the next
  int pace = 1;
};

struct Report {
  frw_kind kind = FRW_STUCK;
  Cell cell;
  float deviation = 0;
  float value = 0;
  frw_report raw{};
};

class Watcher {
 public:
  /// Refuses a tile that the core cannot hold. Call set_up() or restore() before anything else.
  explicit Watcher(const WatchSpec& spec);

  /// Takes the tile as healthy.
  void set_up(Reader& reader);
  /// Adds to `reports`, even if a read then throws.
  void check(Reader& reader, std::vector<Report>& reports);

  void restored(const Report& report) { frw_restored(workspace_.data(), &report.raw); }
  void expect(Cell cell) { frw_expect(workspace_.data(), cell.row, cell.col); }
  void relearn(int row) { frw_relearn(workspace_.data(), row); }

  size_t bytes() const { return frw_bytes(&config_); }
  /// Of the latest set-up or check.
  double operations() const { return frw_operations(workspace_.data()); }
  int spoilt_reads() const { return static_cast<int>(frw_spoilt_reads(workspace_.data())); }
  /// Of a cell, as a share of the largest weight.
  double noise() const { return frw_noise(workspace_.data()) / (double{FRW_UNIT} * std::sqrt(config_.cols)); }

  std::string saved() const { return {reinterpret_cast<const char*>(workspace_.data()), bytes()}; }
  /// False for bytes that are not the state of such a tile.
  bool restore(const std::string& saved);

 private:
  static const std::int32_t* read_for_core(void* watcher, std::int32_t probe) noexcept;
  Matrix probe_of(int number) const;

  frw_config config_;
  float unit_;  ///< the Reader's output for one of the core's
  std::vector<std::int32_t> workspace_;
  std::vector<Matrix> dense_probes_;
  std::vector<std::int32_t> outputs_;
  Reader* reader_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace fewread::watch
