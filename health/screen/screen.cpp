#include "health/screen/screen.hpp"

#include <new>

#include "core/quantities.hpp"
#include "health/screen/device.hpp"

namespace fewread::health {

Options screen_options() {
  return {
      option::integer("inject", "Test the screen itself: plant N faults in each step or pattern, which it must find.",
                      0, kMaxListed)
          .by_default("0"),
      option::duration("duration", "Keep repeating the probe for at least this long, such as 10min.", 0,
                       kSecondsPerYear)
          .by_default("0")};
}

ScreenRecord run_screen(const ReadyProbe& probe, ScreenStart start, const std::filesystem::path& path) {
  start.part = probe.part;
  OcpWriter stream(path, start);
  try {
    probe.run(stream);
  } catch (const Interrupted&) {
    stream.abort("interrupted", "The run was stopped before its end.");
    throw;
  } catch (const std::bad_alloc&) {
    stream.abort("allocation-failed", "The host is out of memory.");
    throw;
  } catch (const AllocationFailed& error) {
    stream.abort("allocation-failed", error.what());
    throw;
  } catch (const std::exception& error) {
    stream.abort(kCouldNotFinish, error.what());
    throw std::runtime_error(error.what());  // no InputError, which would promise that nothing was written
  }
  stream.finish();
  return parse_screen(stream.text(), path.string());
}

}  // namespace fewread::health
