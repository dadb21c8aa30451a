#include "studies/trials/batch.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "core/interrupt.hpp"

namespace fewread::studies {
namespace {

/// Instances on one tile, whose weights then stay in the cache, for all the batches that want them.
struct Unit {
  const std::vector<size_t>* batches;
  std::vector<int> instances;
};

constexpr size_t kLargestUnit = 32;
constexpr size_t kUnitsWanted = 24;

}  // namespace

std::vector<std::vector<Outcome>> run_batches(const std::vector<Batch>& batches, const TileBank& bank,
                                              Executor& executor, Stage stage) {
  // Ordered with the most faults first, so that the slowest units do not come last.
  std::map<std::tuple<Condition, int, int>, std::vector<size_t>, std::greater<>> alike;
  for (size_t b = 0; b < batches.size(); ++b)
    alike[{batches[b].condition, batches[b].first, batches[b].last}].push_back(b);

  std::vector<Unit> units;
  for (const auto& [key, members] : alike) {
    const auto& [condition, first, last] = key;
    const size_t size = std::clamp<size_t>((last - first) / kUnitsWanted, 1, kLargestUnit);
    for (int start = first; start < std::min(last, first + bank.size()); ++start) {
      for (int instance = start; instance < last; instance += bank.size()) {
        if (instance == start || units.back().instances.size() == size) units.push_back({&members, {}});
        units.back().instances.push_back(instance);
      }
    }
  }

  stage.units = units.size();
  const auto results = executor.map<Outcome>(stage, [&](size_t u) {
    std::vector<Outcome> outcomes;
    for (const int number : units[u].instances) {
      check_interrupt();
      const Instance instance(bank, batches[units[u].batches->front()].condition, number);
      for (const size_t b : *units[u].batches) {
        decoders::CheckPlan plan = instance.plan(batches[b].designed);
        plan.depth = batches[b].depth;
        outcomes.push_back(instance.run(plan, nullptr, batches[b].scoring));
      }
    }
    return outcomes;
  });

  std::vector<std::vector<Outcome>> outcomes;
  outcomes.reserve(batches.size());
  for (const Batch& batch : batches) outcomes.emplace_back(batch.last - batch.first);
  for (size_t u = 0; u < units.size(); ++u) {
    auto result = results[u].begin();
    for (const int number : units[u].instances) {
      for (const size_t b : *units[u].batches) outcomes[b][number - batches[b].first] = *result++;
    }
  }
  return outcomes;
}

}  // namespace fewread::studies
