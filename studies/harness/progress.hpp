#pragma once

#include <chrono>
#include <string>

namespace fewread::studies {

/// One line on stderr with the share done and the time left. It stays silent unless stderr is a terminal.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// The time left is reckoned from the first call since clear(), so work that was resumed does not count.
  void show(const std::string& label, double share_done);
  void clear();

  std::string heading;

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool visible_ = false;
  std::string label_;
  double first_share_ = 0;
  Clock::time_point started_;
  Clock::time_point shown_;
};

}  // namespace fewread::studies
