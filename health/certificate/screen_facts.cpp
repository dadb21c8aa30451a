#include "health/certificate/screen_facts.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "core/quantities.hpp"

namespace fewread::health {
namespace {

bool screen_failed(const ScreenRecord& record) { return is_failure(record.verdict().value_or(ScreenVerdict{})); }

/// Empty where the result counts.
std::string why_uncounted(const ScreenRecord& record, std::span<const ScreenRecord> records) {
  if (record.is_self_test()) return "a self-test is no result";
  if (record.verdict() == ScreenVerdict::Undecided) return "the screen is undecided";
  if (screen_failed(record)) return "";
  if (!record.complete()) return "the run is incomplete: " + record.problem;
  const SelfTest test = self_test_of(record, records);
  if (test == SelfTest::Passed) return "";
  return record.outcome() +
         (test == SelfTest::Failed ? ", but its self-test failed" : ", but no self-test is beside it");
}

void keep_larger(FactSheet& facts, std::string_view name, double value, const Source& source) {
  const Fact earlier = facts[name];
  if (earlier.magnitude() >= value) return;
  facts.read(name, value, source);
  if (earlier.assessed()) facts[name].note = fmt::format("{} gives {}", earlier.source.file, earlier.text());
}

void read_tile_screen(const ScreenRecord& record, const Source& source, FactSheet& facts) {
  const bool not_sparse = record.verdict() == ScreenVerdict::NotSparse;
  if (not_sparse || !facts["not_sparse"].assessed()) facts.read("not_sparse", not_sparse, source);
  if (not_sparse) return;
  for (const StepRecord& step : record.steps) {
    const auto cells = step.measurements.find("stuck_cells");
    const auto lines = step.measurements.find("stuck_lines");
    if (cells == step.measurements.end() || lines == step.measurements.end()) continue;
    const auto known = [&](const char* name) {
      return step.measurements.contains(name) ? step.measurements.at(name) : 0;
    };
    keep_larger(facts, "stuck_cells", cells->second + known("known_cells"), source);
    keep_larger(facts, "stuck_lines", lines->second + known("known_lines"), source);
  }
}

}  // namespace

bool is_screen_of(const ScreenRecord& record, const std::vector<std::string>& identities) {
  return std::ranges::any_of(identities, [&](const std::string& id) { return boost::iequals(id, record.part_id); });
}

std::vector<std::string> ScreenStreams::read_into(const std::vector<std::string>& identities, FactSheet& facts) const {
  std::vector<std::string> findings;
  for (size_t i = 0; i < records.size(); ++i) {
    const ScreenRecord& record = records[i];
    const std::string name = "screen_" + record.probe;
    const Fact& fact = facts[fact_kind(name, record.source).name];
    const bool ours = is_screen_of(record, identities);
    const std::string obstacle = ours ? why_uncounted(record, records) : "the stream is of another part";
    if (ours && record.verdict() == ScreenVerdict::SelfTestFail)
      findings.push_back(fmt::format("the self-test in {} failed", record.source));
    if (ours && record.verdict() == ScreenVerdict::Undecided)
      findings.push_back(fmt::format("the screen in {} is undecided, so the tile may have faults", record.source));
    if (ours && record.problem == kCouldNotFinish)
      findings.push_back(fmt::format("the screen in {} ended in an error, which a fault can cause", record.source));
    if (!obstacle.empty()) {
      const bool says_more = fact.note.empty() || (ours && !record.is_self_test());
      if (!fact.assessed() && says_more) facts.read(name, {}, sources[i], obstacle);
      continue;
    }
    const bool failed = screen_failed(record);
    if (fact.text() != "fail") {
      facts.read(name, std::string(failed ? "fail" : "pass"), sources[i],
                 fmt::format("{} on {}, {}", record.outcome(), record.part_id, record.started.substr(0, 10)));
    }
    if (record.verdict() == ScreenVerdict::NondeterministicKernel)
      findings.push_back(fmt::format("{} found a nondeterministic kernel", record.source));
    if (record.probe == "tile") read_tile_screen(record, sources[i], facts);
    const auto duration = record.parameters.find("duration");
    const double seconds = duration == record.parameters.end() ? 0 : parse_duration(duration->second).value_or(0);
    if (!failed && seconds > 0) keep_larger(facts, "burn_in_seconds", seconds, sources[i]);
  }
  if (facts["not_sparse"].magnitude() == 1) {  // no count from another day stands for a tile that cannot be mapped
    for (const char* name : {"stuck_cells", "stuck_lines"}) {
      const double known = facts[name].magnitude().value_or(0);
      facts.read(name, {}, known > 0 ? facts[name].source : facts["not_sparse"].source, "too many to map").at_least =
          known;
    }
  }
  return findings;
}

}  // namespace fewread::health
