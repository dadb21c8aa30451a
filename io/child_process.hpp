#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>

namespace fewread::io {

/// A shell command that answers each line with a line. It shares our standard error, and has a process group of its
/// own, so that whatever it starts ends with it. SIGPIPE is ignored while it lives.
class ChildProcess {
 public:
  explicit ChildProcess(const std::string& command);
  /// Closes the command's input, gives it time to finish, and then ends its group.
  ~ChildProcess();
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ChildProcess(ChildProcess&&) = delete;
  ChildProcess& operator=(ChildProcess&&) = delete;

  /// The answer, skipping blank lines and those that start with #. A refusal's message lacks its subject, as in
  /// "ended with status 1 ...". Throws Interrupted once a stop is requested.
  std::string exchange(std::string_view question, double seconds);

 private:
  std::optional<std::string> take_line();
  /// False at the end of the output.
  bool receive();
  /// How the command ended, if it does within `seconds`. It is not reaped, so its group's number stays its own.
  std::optional<std::string> ending(double seconds) const;

  pid_t pid_ = 0;
  int input_ = -1;
  int output_ = -1;
  void (*on_broken_pipe_)(int) = nullptr;
  std::string received_;
  bool owes_answer_ = false;
};

}  // namespace fewread::io
