#include "watch/watcher.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/error.hpp"
#include "watch/firmware/frw_state.h"

namespace fewread::watch {

Watcher::Watcher(const WatchSpec& spec) : config_{}, unit_(spec.top / float{FRW_UNIT}), outputs_(spec.shape.rows) {
  const auto in_units = [&](float value) { return static_cast<std::int32_t>(std::lround(value / unit_)); };
  config_ = {
      spec.shape.rows,       spec.shape.cols, in_units(spec.low_rail), in_units(spec.high_rail), in_units(spec.step),
      spec.on_rails ? 1 : 0, spec.pace};
  if (spec.shape.cols > FRW_MOST_COLS)
    refuse_option("tile", "watch takes up to {} inputs, and this tile has {}. Give a smaller one.", int{FRW_MOST_COLS},
                  spec.shape.cols);
  if (bytes() == 0) refuse("watch cannot tell this tile's rails apart. Give rails that differ.");
  workspace_.resize((bytes() + 3) / 4);
  for (int probe = 0; probe < FRW_PROBES; ++probe) dense_probes_.push_back(probe_of(probe));
}

Matrix Watcher::probe_of(int number) const {
  Matrix probe(1, config_.cols);
  for (int input = 0; input < config_.cols; ++input) probe(0, input) = static_cast<float>(frw_drive(number, input));
  return probe;
}

const std::int32_t* Watcher::read_for_core(void* watcher, std::int32_t probe) noexcept {
  Watcher& self = *static_cast<Watcher*>(watcher);
  self.failure_ = failure_of([&] {
    const bool dense = probe >= 0 && probe < FRW_PROBES;
    const Matrix outputs =
        self.reader_->read(Direction::Forward, dense ? self.dense_probes_[probe] : self.probe_of(probe));
    const float per_unit = 1 / self.unit_;
    constexpr float kMost = FRW_MOST_OUTPUT;
    std::ranges::transform(outputs.values(), self.outputs_.begin(), [&](float output) {
      // Shifted to be positive, a cast rounds it down, which unlike lround runs in vector instructions.
      const float shifted = std::min(std::max(output * per_unit, -kMost), kMost) + kMost + 0.5F;
      return static_cast<std::int32_t>(shifted) - FRW_MOST_OUTPUT;
    });
  });
  return self.failure_ ? nullptr : self.outputs_.data();
}

void Watcher::set_up(Reader& reader) {
  reader_ = &reader;
  frw_set_up(workspace_.data(), &config_, read_for_core, this);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Watcher::check(Reader& reader, std::vector<Report>& reports) {
  reader_ = &reader;
  std::array<frw_report, FRW_MOST_REPORTS> raw;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (const frw_report& own : std::span(raw).first(frw_check(workspace_.data(), read_for_core, this, raw.data()))) {
    reports.push_back({static_cast<frw_kind>(own.kind),
                       {own.row, own.col},
                       static_cast<float>(own.deviation) * unit_,
                       static_cast<float>(own.value) * unit_,
                       own});
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

bool Watcher::restore(const std::string& saved) {
  State state{};
  if (saved.size() != bytes()) return false;
  std::memcpy(&state, saved.data(), sizeof state);
  const auto in_range = [](std::int32_t value, std::int32_t most) { return value >= 1 && value <= most; };
  if (std::memcmp(&state.config, &config_, sizeof config_) != 0 || !in_range(state.base_step, 256) ||
      !in_range(state.mean_step, 1 << 20) || !in_range(state.gain, 1 << 17))
    return false;
  std::memcpy(workspace_.data(), saved.data(), saved.size());
  return true;
}

}  // namespace fewread::watch
