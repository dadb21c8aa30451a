// What a screen's OCP stream says, read back from the stream alone.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/table.hpp"
#include "health/screen/verdict.hpp"

namespace fewread::health {

/// The problem of a run that an error of the device or its libraries ended.
inline constexpr const char* kCouldNotFinish = "could-not-finish";

struct StepRecord {
  std::string name;
  std::string status;  ///< COMPLETE, SKIP or ERROR; empty where the step never ended
  std::optional<ScreenVerdict> verdict;
  std::string message;                         ///< of the diagnosis, or why the step was skipped
  std::map<std::string, double> measurements;  ///< those that are numbers
  std::int64_t findings = 0;                   ///< elements in the step's series

  /// The verdict's name, "skipped" or "incomplete".
  std::string outcome() const;
};

struct ScreenRecord {
  std::string source;  ///< the file
  std::string probe;
  std::string version;
  std::string started;  ///< UTC, ISO 8601
  std::string command_line;
  std::string part_id;
  std::string part_name;
  std::map<std::string, std::string> parameters;
  std::vector<StepRecord> steps;
  std::string problem;  ///< why the run is not complete; empty where it is

  bool complete() const { return problem.empty(); }
  bool is_self_test() const;
  /// The worst of the steps' verdicts. A run that is not complete can fail, but cannot pass.
  std::optional<ScreenVerdict> verdict() const;
  /// The verdict's name, or "incomplete".
  std::string outcome() const;
};

/// Refuses what is not a stream of `fewread screen`. One that is cut short or has lost lines is read, as not complete.
ScreenRecord parse_screen(std::string_view text, const std::string& source);
ScreenRecord read_screen(const std::filesystem::path& path);

enum class SelfTest : std::uint8_t { Missing, Passed, Failed };

/// What the self-tests among `records` of the same probe, part and release say. One failure outweighs any passes.
SelfTest self_test_of(const ScreenRecord& result, std::span<const ScreenRecord> records);

/// One row a step.
Table step_table(const ScreenRecord& record);
/// One row a run.
Table summary_table(std::span<const ScreenRecord> records);

}  // namespace fewread::health
