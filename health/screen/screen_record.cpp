#include "health/screen/screen_record.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/text.hpp"
#include "health/screen/ocp_writer.hpp"
#include "io/files.hpp"
#include "io/json_limits.hpp"

namespace fewread::health {
namespace {

using Artifact = nlohmann::json;

constexpr size_t kMaxStreamBytes = 1024 * io::kMebibyte;
constexpr const char* kStreamCure = "Give a file that 'fewread screen --out' wrote, unchanged.";

/// A stream's text is shown on terminals, where control characters would act.
std::string text_at(const Artifact& object, const std::string& key) {
  auto text = object.at(key).get<std::string>();
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return text;
}

/// Builds a record from a stream's lines, in order.
class StreamReader {
 public:
  explicit StreamReader(const std::string& source) : record_{.source = source} {}

  bool started() const { return !record_.probe.empty(); }

  void add(const Artifact& line) {
    const auto number = line.at("sequenceNumber").get<std::uint64_t>();
    if (ending_ || number < next_number_) refuse("a second run begins here, or lines are out of order");
    if (number != next_number_) note("lines are missing");
    next_number_ = number + 1;
    if (line.contains("testRunArtifact")) {
      add_to_run(line.at("testRunArtifact"), text_at(line, "timestamp"));
    } else if (line.contains("testStepArtifact")) {
      add_to_step(line.at("testStepArtifact"));
    } else if (line.at("schemaVersion").at("major") != 2) {
      refuse("this release reads only version 2 of the OCP format. Upgrade fewread for a later one");
    }
  }

  ScreenRecord finish() {
    if (!ending_) note("the stream is cut short");
    for (const StepRecord& step : record_.steps) {
      if (step.status != "SKIP" && (step.status != "COMPLETE" || !step.verdict)) note("a step has no verdict");
    }
    const auto verdict = record_.verdict();
    if (!verdict) note("no step ran");
    if (record_.complete() && ending_ != (is_failure(*verdict) ? "COMPLETE FAIL" : "COMPLETE PASS")) {
      note("the run's result contradicts its verdicts");
    }
    return record_;
  }

 private:
  void note(const std::string& problem) {
    if (record_.complete()) record_.problem = problem;
  }

  void add_to_run(const Artifact& artifact, const std::string& time) {
    if (artifact.contains("error")) note(text_at(artifact.at("error"), "symptom"));
    if (const auto end = artifact.find("testRunEnd"); end != artifact.end()) {
      ending_ = text_at(*end, "status") + " " + text_at(*end, "result");
    }
    const auto start = artifact.find("testRunStart");
    if (start == artifact.end()) return;
    const std::string name = text_at(*start, "name");
    if (!name.starts_with(kScreenRunPrefix)) refuse("the run {} is not a screen of fewread", excerpt(name));
    record_.probe = name.substr(kScreenRunPrefix.size());
    record_.version = text_at(*start, "version");
    record_.started = time;
    record_.command_line = text_at(*start, "commandLine");
    record_.part_id = text_at(start->at("dutInfo"), "dutInfoId");
    record_.part_name = text_at(start->at("dutInfo"), "name");
    start->at("parameters").get_to(record_.parameters);
  }

  void add_to_step(const Artifact& artifact) {
    const auto [place, is_new] = places_.try_emplace(text_at(artifact, "testStepId"), record_.steps.size());
    if (is_new) record_.steps.emplace_back();
    StepRecord& step = record_.steps[place->second];
    for (const auto& [kind, body] : artifact.items()) {
      if (kind == "testStepStart") step.name = text_at(body, "name");
      if (kind == "testStepEnd") step.status = text_at(body, "status");
      if (kind == "log" || kind == "diagnosis") step.message = text_at(body, "message");
      if (kind == "measurementSeriesElement") ++step.findings;
      if (kind == "measurement" && body.at("value").is_number()) {
        step.measurements[text_at(body, "name")] = body.at("value").get<double>();
      }
      if (kind != "diagnosis") continue;
      const auto verdict = verdict_named(text_at(body, "verdict"));
      if (!verdict) refuse("the verdict {} is unknown to this release", excerpt(text_at(body, "verdict")));
      step.verdict = std::max(step.verdict, verdict);
    }
  }

  ScreenRecord record_;
  std::map<std::string, size_t> places_;  ///< of each step's id in the record
  std::uint64_t next_number_ = 0;
  std::optional<std::string> ending_;  ///< status and result
};

}  // namespace

ScreenRecord parse_screen(std::string_view text, const std::string& source) {
  StreamReader reader(source);
  for (size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    const bool unfinished = line.size() == text.size();
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (trim(line).empty()) continue;
    try {
      if (const auto excess = io::json_excess(line)) refuse("the line {}, the limit", *excess);
      reader.add(Artifact::parse(line));
    } catch (const Artifact::exception&) {
      if (unfinished && reader.started()) break;  // a crash tore the last line
      refuse("{}:{}: this is not a line of a screen's OCP stream. {}", source, number, kStreamCure);
    } catch (const InputError& error) {
      refuse("{}:{}: {}. {}", source, number, error.what(), kStreamCure);
    }
  }
  if (!reader.started()) refuse("{}: holds no testRunStart. {}", source, kStreamCure);
  return reader.finish();
}

ScreenRecord read_screen(const std::filesystem::path& path) {
  return parse_screen(io::read_text_file(path, kMaxStreamBytes), path.string());
}

}  // namespace fewread::health
