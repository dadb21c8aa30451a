#include "health/screen/verdict.hpp"

#include <algorithm>
#include <array>

namespace fewread::health {
namespace {

constexpr auto kVerdictNames = std::to_array<std::string_view>(
    {"no-silent-errors", "no-memory-errors", "no-stuck-cells", "injection-self-test-pass", "nondeterministic-kernel",
     "undecided", "outside-error-bound", "silent-data-corruption", "memory-errors", "stuck-cells", "not-sparse",
     "injection-self-test-fail"});
static_assert(kVerdictNames.size() == static_cast<size_t>(ScreenVerdict::SelfTestFail) + 1);

}  // namespace

std::string_view name_of(ScreenVerdict verdict) { return kVerdictNames.at(static_cast<size_t>(verdict)); }

std::optional<ScreenVerdict> verdict_named(std::string_view name) {
  const auto* found = std::ranges::find(kVerdictNames, name);
  if (found == kVerdictNames.end()) return std::nullopt;
  return static_cast<ScreenVerdict>(found - kVerdictNames.begin());
}

}  // namespace fewread::health
