#include "studies/harness/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace fewread::studies {

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(const std::string& label, double share_done) {
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (!visible_) {
    started_ = now;
    first_share_ = share_done;
  } else if (label == label_ && now - shown_ < std::chrono::milliseconds(100)) {
    return;
  }
  label_ = label;
  shown_ = now;
  visible_ = true;
  std::string eta;
  if (share_done > first_share_) {
    const double spent = std::chrono::duration<double>(now - started_).count();
    const auto left = static_cast<int>(std::min(1e9, spent * (1 - share_done) / (share_done - first_share_)));
    eta = left < 3600 ? fmt::format(", ETA {}:{:02}", left / 60, left % 60)
                      : fmt::format(", ETA {}:{:02}:{:02}", left / 3600, left / 60 % 60, left % 60);
  }
  fmt::print(stderr, "\r\033[K{}{}: {:.0f}%{}", heading, label, 100 * share_done, eta);
}

void Progress::clear() {
  if (visible_) std::fputs("\r\033[K", stderr);
  visible_ = false;
}

}  // namespace fewread::studies
