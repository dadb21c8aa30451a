#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fewread::health {

/// What a screen's step concludes. Of two verdicts, the later one stands for both.
enum class ScreenVerdict : std::uint8_t {
  NoSilentErrors,
  NoMemoryErrors,
  NoStuckCells,
  SelfTestPass,
  NondeterministicKernel,  ///< a finding, and not a fault
  Undecided,               ///< no alarm, from reads that would have missed too many faults
  OutsideErrorBound,
  SilentDataCorruption,
  MemoryErrors,
  StuckCells,
  NotSparse,
  SelfTestFail,
};

/// Such as "no-silent-errors".
std::string_view name_of(ScreenVerdict verdict);
std::optional<ScreenVerdict> verdict_named(std::string_view name);

constexpr bool is_failure(ScreenVerdict verdict) { return verdict > ScreenVerdict::NondeterministicKernel; }

/// A self-test passes where every planted fault was found in its place, and nothing else was.
constexpr ScreenVerdict self_test_verdict(std::int64_t injected, std::int64_t caught, std::int64_t other_alarms) {
  return caught == injected && other_alarms == 0 ? ScreenVerdict::SelfTestPass : ScreenVerdict::SelfTestFail;
}

}  // namespace fewread::health
