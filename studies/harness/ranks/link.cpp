#include "studies/harness/ranks/link.hpp"

#include <algorithm>
#include <thread>

namespace fewread::studies::ranks {

Message Link::receive() {
  for (;; std::this_thread::sleep_for(pause())) {
    if (std::optional<Message> message = poll()) return std::move(*message);
  }
}

void Link::send_to_others(Kind kind) {
  for (int other = 1; other < size(); ++other) send(other, kind, {});
}

std::chrono::microseconds Link::pause() const {
  using std::chrono::microseconds;
  const auto quiet = std::chrono::duration_cast<microseconds>(std::chrono::steady_clock::now() - last_traffic_);
  return std::clamp(quiet / 32, microseconds(250), kLongestPause);
}

}  // namespace fewread::studies::ranks
