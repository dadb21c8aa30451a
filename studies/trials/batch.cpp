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
  std::vector<int> places;
};

constexpr size_t kLargestUnit = 32;
constexpr size_t kUnitsWanted = 24;

}  // namespace

std::vector<std::vector<Outcome>> run_batches(const std::vector<Batch>& batches, const TileBank& bank,
                                              Executor& executor, Stage stage) {
  // Ordered with the most faults first, so that the slowest units do not come last.
  std::map<std::tuple<Condition, int, int, size_t>, std::vector<size_t>, std::greater<>> alike;
  for (size_t b = 0; b < batches.size(); ++b) {
    const size_t list = std::ranges::find(batches, batches[b].numbers, &Batch::numbers) - batches.begin();
    alike[{batches[b].condition, batches[b].first, batches[b].last, list}].push_back(b);
  }

  std::vector<Unit> units;
  for (const auto& [key, members] : alike) {
    const Batch& batch = batches[members.front()];
    const size_t size = std::clamp<size_t>((batch.last - batch.first) / kUnitsWanted, 1, kLargestUnit);
    std::map<int, std::vector<int>> by_tile;
    for (int place = batch.first; place < batch.last; ++place)
      by_tile[batch.number(place) % bank.size()].push_back(place);
    for (const auto& [tile, places] : by_tile) {
      for (size_t n = 0; n < places.size(); ++n) {
        if (n % size == 0) units.push_back({&members, {}});
        units.back().places.push_back(places[n]);
      }
    }
  }

  stage.units = units.size();
  const auto results = executor.map<Outcome>(stage, [&](size_t u) {
    std::vector<Outcome> outcomes;
    const Batch& first = batches[units[u].batches->front()];
    for (const int place : units[u].places) {
      check_interrupt();
      const Instance instance(bank, first.condition, first.number(place));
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
    for (const int place : units[u].places) {
      for (const size_t b : *units[u].batches) outcomes[b][place - batches[b].first] = *result++;
    }
  }
  return outcomes;
}

}  // namespace fewread::studies
