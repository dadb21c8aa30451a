// What follows from the records of screens: verdicts of whole runs, and the tables.
#include <algorithm>
#include <cmath>

#include "health/screen/screen_record.hpp"

namespace fewread::health {

std::string StepRecord::outcome() const {
  if (verdict) return std::string(name_of(*verdict));
  return status == "SKIP" ? "skipped" : "incomplete";
}

bool ScreenRecord::is_self_test() const {
  const auto injected = parameters.find("inject");
  return injected != parameters.end() && injected->second != "0";
}

std::optional<ScreenVerdict> ScreenRecord::verdict() const {
  std::optional<ScreenVerdict> worst;
  for (const StepRecord& step : steps) worst = std::max(worst, step.verdict);
  return worst && (complete() || is_failure(*worst)) ? worst : std::nullopt;
}

std::string ScreenRecord::outcome() const { return std::string(verdict() ? name_of(*verdict()) : "incomplete"); }

SelfTest self_test_of(const ScreenRecord& result, std::span<const ScreenRecord> records) {
  SelfTest found = SelfTest::Missing;
  for (const ScreenRecord& other : records) {
    if (other.probe != result.probe || other.part_id != result.part_id || other.version != result.version) continue;
    if (other.verdict() == ScreenVerdict::SelfTestFail) return SelfTest::Failed;
    if (other.verdict() == ScreenVerdict::SelfTestPass) found = SelfTest::Passed;
  }
  return found;
}

Table step_table(const ScreenRecord& record) {
  Table table({{"step", ColumnType::Text, "what was run"},
               {"verdict", ColumnType::Text, "or skipped, or incomplete"},
               {"detail", ColumnType::Text, "the counts behind the verdict"}});
  for (const StepRecord& step : record.steps) table.add_row({step.name, step.outcome(), step.message});
  return table;
}

Table summary_table(std::span<const ScreenRecord> records) {
  Table table({{"file", ColumnType::Text, "the stream"},
               {"probe", ColumnType::Text, "what was screened"},
               {"product", ColumnType::Text, "the part's model"},
               {"part", ColumnType::Text, "its identity"},
               {"started", ColumnType::Text, "in UTC"},
               {"verdict", ColumnType::Text, "the worst of the steps', or incomplete"},
               {"steps", ColumnType::Integer, "that reached a verdict"},
               {"skipped", ColumnType::Integer, "steps that the device cannot run"},
               {"findings", ColumnType::Integer, "bad values that the stream lists, injected ones included"},
               {"self_test", ColumnType::Text, "passed, failed or missing, for this probe, part and release"},
               {"publishable", ColumnType::Boolean, "complete, and beside a passed self-test"},
               {"problem", ColumnType::Text, "why the run is not complete"}});
  for (const ScreenRecord& record : records) {
    constexpr std::array kNames{"missing", "passed", "failed"};
    const SelfTest self_test = self_test_of(record, records);
    std::int64_t findings = 0;
    for (const StepRecord& step : record.steps) findings += step.findings;
    table.add_row({record.source, record.probe, record.part_name, record.part_id, record.started, record.outcome(),
                   std::ranges::count_if(record.steps, [](const StepRecord& step) { return step.verdict.has_value(); }),
                   std::ranges::count(record.steps, "SKIP", &StepRecord::status), findings,
                   kNames.at(static_cast<size_t>(self_test)), record.complete() && self_test == SelfTest::Passed,
                   record.problem});
  }
  return table;
}

}  // namespace fewread::health
