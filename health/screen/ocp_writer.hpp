// Output in the format of the Open Compute Project's Test and Validation specification, v2.0.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

#include "health/screen/verdict.hpp"

namespace fewread::health {

/// JSON has no Inf or NaN, so those are written as text.
using OcpValue = std::variant<bool, std::int64_t, double, std::string>;
using OcpFields = std::map<std::string, OcpValue>;

/// The part under test.
struct PartInfo {
  std::string id;    ///< the same in every run on this part, and in none on another
  std::string name;  ///< its model
  OcpFields details;
};

struct ScreenStart {
  std::string probe;
  std::string command_line;
  std::map<std::string, std::string> parameters;
  PartInfo part;
};

/// Writes one run, a step at a time, and flushes every line. It keeps the rules of order by itself.
class OcpWriter {
 public:
  /// With an empty path, the stream is only kept in memory. Refuses a path that cannot be written.
  OcpWriter(const std::filesystem::path& path, const ScreenStart& start);

  void begin_step(const std::string& name);
  /// `at_most` adds a validator, and has the type of `value`.
  void measure(const std::string& name, const OcpValue& value, const std::string& unit = "",
               const std::optional<OcpValue>& at_most = std::nullopt, const OcpFields& details = {});
  /// Adds to the step's series of this name, which starts with its first element and ends with the step.
  void append(const std::string& series, const OcpValue& value, const OcpFields& details);
  void conclude_step(ScreenVerdict verdict, const std::string& message);
  void skip_step(const std::string& reason);

  /// Ends the run: PASS or FAIL by its verdicts, or SKIP where it has none.
  void finish();
  /// Ends the open step and the run as ERROR.
  void abort(const std::string& symptom, const std::string& message);

  /// Everything written so far.
  const std::string& text() const { return text_; }

 private:
  struct Body;

  void write(const char* kind, const Body& body);
  void write_run(const char* kind, const Body& body);
  void write_step(const char* kind, const Body& body);
  void end_step(const char* status);
  std::string series_id(const std::string& series) const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::string text_;
  std::int64_t lines_ = 0;
  int steps_ = 0;
  bool in_step_ = false;
  std::map<std::string, std::int64_t> series_;  ///< the elements so far of each open one
  std::optional<ScreenVerdict> worst_;
};

/// A run is named by this and its probe.
inline constexpr std::string_view kScreenRunPrefix = "fewread-screen-";
inline constexpr const char* kScreenScope =
    "A pass speaks for these runs on this day. It does not prove that the part is sound.";

}  // namespace fewread::health
