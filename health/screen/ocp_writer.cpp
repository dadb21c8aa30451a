#include "health/screen/ocp_writer.hpp"

#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstring>
#include <ctime>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/version.hpp"
#include "io/files.hpp"

namespace fewread::health {
namespace {

using OcpJson = nlohmann::json;

constexpr const char* kPartId = "part";

std::string utc_now() {
  using namespace std::chrono;
  const auto microseconds = duration_cast<std::chrono::microseconds>(system_clock::now().time_since_epoch()).count();
  const std::time_t whole = microseconds / 1000000;
  std::tm parts{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&whole, &parts));
  return fmt::format("{}.{:06}Z", text.data(), microseconds % 1000000);
}

OcpJson json_of(const OcpValue& value) {
  if (const double* real = std::get_if<double>(&value); real != nullptr && !std::isfinite(*real)) {
    return fmt::format("{}", *real);
  }
  return std::visit([](const auto& held) { return OcpJson(held); }, value);
}

OcpJson json_of(const OcpFields& fields) {
  OcpJson object = OcpJson::object();
  for (const auto& [name, value] : fields) object[name] = json_of(value);
  return object;
}

}  // namespace

struct OcpWriter::Body {
  Body(OcpJson::initializer_list_t fields) : json(fields) {}

  OcpJson json;
};

OcpWriter::OcpWriter(const std::filesystem::path& path, const ScreenStart& start) : path_(path) {
  if (!path.empty()) {
    io::refuse_to_replace_input(path);
    // A file that exists, such as /dev/null, is written in place, whoever owns its folder.
    std::error_code missing;
    if (!std::filesystem::exists(path, missing)) io::check_output_folder(path.parent_path());
    if (path.has_parent_path() && path.has_filename()) std::filesystem::create_directories(path.parent_path());
    file_.reset(std::fopen(path.c_str(), "w"));
    if (!file_) refuse("{}: cannot be written: {}. Choose another place.", path.string(), std::strerror(errno));
  }
  write("schemaVersion", {{"major", 2}, {"minor", 0}});
  const OcpJson hardware{{"hardwareInfoId", kPartId}, {"name", start.part.name}};
  write_run("testRunStart", {{"name", std::string(kScreenRunPrefix) + start.probe},
                             {"version", version()},
                             {"commandLine", start.command_line},
                             {"parameters", start.parameters},
                             {"dutInfo",
                              {{"dutInfoId", start.part.id},
                               {"name", start.part.name},
                               {"metadata", json_of(start.part.details)},
                               {"hardwareInfos", OcpJson::array({hardware})}}}});
}

void OcpWriter::write(const char* kind, const Body& body) {
  const OcpJson artifact{{"sequenceNumber", lines_}, {"timestamp", utc_now()}, {kind, body.json}};
  const std::string line = artifact.dump(-1, ' ', false, OcpJson::error_handler_t::replace) + "\n";
  text_ += line;
  ++lines_;
  if (file_ && (std::fputs(line.c_str(), file_.get()) < 0 || std::fflush(file_.get()) != 0)) {
    throw std::runtime_error(fmt::format("{} cannot be written: {}.", path_.string(), std::strerror(errno)));
  }
}

void OcpWriter::write_run(const char* kind, const Body& body) { write("testRunArtifact", {{kind, body.json}}); }

void OcpWriter::write_step(const char* kind, const Body& body) {
  if (!in_step_) throw std::logic_error("no step is open");
  write("testStepArtifact", {{"testStepId", std::to_string(steps_)}, {kind, body.json}});
}

void OcpWriter::begin_step(const std::string& name) {
  if (in_step_) throw std::logic_error("a step is still open");
  in_step_ = true;
  write_step("testStepStart", {{"name", name}});
}

void OcpWriter::measure(const std::string& name, const OcpValue& value, const std::string& unit,
                        const std::optional<OcpValue>& at_most, const OcpFields& details) {
  Body body{{"name", name}, {"value", json_of(value)}, {"hardwareInfoId", kPartId}};
  if (!unit.empty()) body.json["unit"] = unit;
  if (at_most) body.json["validators"].push_back({{"type", "LESS_THAN_OR_EQUAL"}, {"value", json_of(*at_most)}});
  if (!details.empty()) body.json["metadata"] = json_of(details);
  write_step("measurement", body);
}

std::string OcpWriter::series_id(const std::string& series) const { return fmt::format("{}-{}", steps_, series); }

void OcpWriter::append(const std::string& series, const OcpValue& value, const OcpFields& details) {
  if (!series_.contains(series)) {
    write_step("measurementSeriesStart",
               {{"name", series}, {"measurementSeriesId", series_id(series)}, {"hardwareInfoId", kPartId}});
  }
  std::int64_t& count = series_[series];
  write_step("measurementSeriesElement", {{"index", count},
                                          {"value", json_of(value)},
                                          {"timestamp", utc_now()},
                                          {"measurementSeriesId", series_id(series)},
                                          {"metadata", json_of(details)}});
  ++count;
}

void OcpWriter::end_step(const char* status) {
  for (; !series_.empty(); series_.erase(series_.begin())) {
    const auto& [series, count] = *series_.begin();
    write_step("measurementSeriesEnd", {{"measurementSeriesId", series_id(series)}, {"totalCount", count}});
  }
  write_step("testStepEnd", {{"status", status}});
  in_step_ = false;
  ++steps_;
}

void OcpWriter::conclude_step(ScreenVerdict verdict, const std::string& message) {
  write_step("diagnosis", {{"verdict", name_of(verdict)},
                           {"type", is_failure(verdict) ? "FAIL" : "PASS"},
                           {"message", message},
                           {"hardwareInfoId", kPartId}});
  worst_ = std::max(worst_.value_or(verdict), verdict);
  end_step("COMPLETE");
}

void OcpWriter::skip_step(const std::string& reason) {
  write_step("log", {{"severity", "WARNING"}, {"message", reason}});
  end_step("SKIP");
}

void OcpWriter::finish() {
  if (in_step_) throw std::logic_error("a step is still open");
  if (!worst_) return write_run("testRunEnd", {{"status", "SKIP"}, {"result", "NOT_APPLICABLE"}});
  if (!is_failure(*worst_)) write_run("log", {{"severity", "INFO"}, {"message", kScreenScope}});
  write_run("testRunEnd", {{"status", "COMPLETE"}, {"result", is_failure(*worst_) ? "FAIL" : "PASS"}});
}

void OcpWriter::abort(const std::string& symptom, const std::string& message) {
  if (in_step_) end_step("ERROR");
  write_run("error", {{"symptom", symptom}, {"message", message}});
  write_run("testRunEnd", {{"status", "ERROR"}, {"result", "NOT_APPLICABLE"}});
}

}  // namespace fewread::health
