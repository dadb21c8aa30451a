#include "studies/budget/profile.hpp"

#include <algorithm>

#include "core/interrupt.hpp"
#include "core/statistics.hpp"

namespace fewread::studies {
namespace {

constexpr int kFaultsWanted = 12'000;
/// One miss outweighs this many finds, which makes a share of 0.95.
constexpr int kFindsPerMiss = 19;
/// The shortest run of finds that shows a share of 0.95 with 95% confidence.
constexpr int kLeastFaults = 60;

}  // namespace

double smallest_reliable_size(std::vector<SizedFault> faults) {
  std::ranges::sort(faults, std::greater{}, [](SizedFault fault) { return std::pair(fault.size, !fault.found); });
  std::int64_t balance = 0;
  std::int64_t best = 0;
  size_t above = 0;
  for (size_t f = 0; f < faults.size(); ++f) {
    balance += faults[f].found ? 1 : -kFindsPerMiss;
    if (balance <= best) continue;
    best = balance;
    above = f + 1;
  }
  return above < kLeastFaults ? NAN : faults[above - 1].size;
}

DesignProfile profile_design(const Batch& batch, const std::vector<Outcome>& outcomes, const TileBank& bank,
                             Executor& executor, Stage stage) {
  const int count = batch.condition.faults;
  stage.units = count == 0 ? 0 : std::min(batch.last - batch.first, (kFaultsWanted + count - 1) / count);
  const auto by_instance = executor.map<SizedFault>(stage, [&](size_t i) {
    check_interrupt();
    const Instance instance(bank, batch.condition, batch.first + static_cast<int>(i));
    Answer answer;
    const bool escaped = outcomes[i].score.escaped();
    if (escaped) instance.run(instance.plan(batch.designed), &answer);
    std::ranges::sort(answer.map.cells, {}, &Suspect::cell);
    std::vector<SizedFault> faults;
    for (const sim::Fault& fault : instance.visible()) {
      faults.push_back({static_cast<float>(std::abs(fault.deviation) / instance.tile().blueprint().top()),
                        !escaped || std::ranges::binary_search(answer.map.cells, fault.cell, {}, &Suspect::cell)});
    }
    return faults;
  });

  std::vector<SizedFault> faults;
  for (const auto& some : by_instance) faults.insert(faults.end(), some.begin(), some.end());
  std::vector<double> missed;
  for (const SizedFault fault : faults) {
    if (!fault.found) missed.push_back(fault.size);
  }
  return {smallest_reliable_size(faults), median(missed)};
}

}  // namespace fewread::studies
