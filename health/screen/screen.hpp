// A screen is a probe that writes its steps to an OCP stream.
#pragma once

#include <chrono>
#include <functional>

#include "core/options.hpp"
#include "health/screen/ocp_writer.hpp"
#include "health/screen/screen_record.hpp"
#include "io/instrument.hpp"

namespace fewread::health {

/// A probe whose settings are checked and whose part is found.
struct ReadyProbe {
  PartInfo part;
  std::function<void(OcpWriter&)> run;
};

struct ScreenProbe {
  std::string name;
  Options options;  ///< besides screen_options(). Probes that declare one name declare it alike.
  /// Refuses bad settings, before anything is written. The settings also hold seed and threads.
  std::function<ReadyProbe(const Settings&, const io::ReadFunction& instrument)> prepare;
};

/// The options of every probe: inject and duration.
Options screen_options();

/// Runs the probe into a stream at `path`, if that is not empty, and returns what the stream says. Whatever stops the
/// probe, the stream is ended before the exception goes on.
ScreenRecord run_screen(const ReadyProbe& probe, ScreenStart start, const std::filesystem::path& path);

/// Seconds since it was made.
class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace fewread::health
