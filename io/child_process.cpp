#include "io/child_process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <csignal>
#include <system_error>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"

namespace fewread::io {
namespace {

constexpr size_t kLongestLine = size_t{1} << 20;  // 4096 numbers of 256 characters
constexpr double kSecondsToFinish = 5;
constexpr double kSecondsToEnd = 1;
/// A signal that comes just before a wait does not break it, so waits are short.
constexpr int kWaitMilliseconds = 50;

double now() { return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count(); }

std::array<int, 2> open_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "a pipe");
  return ends;
}

}  // namespace

ChildProcess::ChildProcess(const std::string& command) {
  const auto [its_input, our_input] = open_pipe();
  const auto [our_output, its_output] = open_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, its_input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, its_output, STDOUT_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::array<std::string, 3> words{"/bin/sh", "-c", command};
  const std::array<char*, 4> arguments{words[0].data(), words[1].data(), words[2].data(), nullptr};
  const int error = posix_spawn(&pid_, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const int end : {its_input, its_output}) close(end);
  if (error != 0) {
    for (const int end : {our_input, our_output}) close(end);
    throw std::system_error(error, std::generic_category(), "starting /bin/sh");
  }
  input_ = our_input;
  output_ = our_output;
  for (const int end : {input_, output_}) fcntl(end, F_SETFL, O_NONBLOCK);
  on_broken_pipe_ = std::signal(SIGPIPE, SIG_IGN);
}

ChildProcess::~ChildProcess() {
  close(input_);
  if (!owes_answer_) ending(interrupt_requested() ? kSecondsToEnd : kSecondsToFinish);
  kill(-pid_, SIGTERM);
  // The shell may end before the command under it has cleaned up. That one holds the output open until it has.
  pollfd hangup{.fd = output_, .events = 0, .revents = 0};
  poll(&hangup, 1, static_cast<int>(1000 * kSecondsToEnd));
  kill(-pid_, SIGKILL);
  close(output_);
  waitpid(pid_, nullptr, 0);
  std::signal(SIGPIPE, on_broken_pipe_);
}

std::optional<std::string> ChildProcess::ending(double seconds) const {
  for (const double deadline = now() + seconds;; poll(nullptr, 0, 2)) {
    siginfo_t info{};
    if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0)
      return (info.si_code == CLD_EXITED ? "ended with status " : "ended on signal ") + std::to_string(info.si_status);
    if (now() >= deadline) return std::nullopt;
  }
}

bool ChildProcess::receive() {
  std::array<char, 1 << 16> block{};
  const ssize_t count = read(output_, block.data(), block.size());
  if (count > 0) received_.append(block.data(), count);
  if (received_.size() > kLongestLine) refuse("wrote over 1 MiB without a line end. End each answer with one.");
  return count != 0;
}

std::optional<std::string> ChildProcess::take_line() {
  for (size_t end = received_.find('\n'); end != std::string::npos; end = received_.find('\n')) {
    std::string line(trim(std::string_view(received_).substr(0, end)));
    received_.erase(0, end + 1);
    if (!line.empty() && line.front() != '#') return line;
  }
  return std::nullopt;
}

std::string ChildProcess::exchange(std::string_view question, double seconds) {
  if (const auto extra = take_line())
    refuse("wrote the extra line {}. Answer each probe with one line only.", excerpt(*extra));
  owes_answer_ = true;
  const std::string line = std::string(question) + '\n';
  std::string_view unsent = line;
  std::optional<std::string> answer;
  // Writing and reading take turns, since either line may be longer than a pipe holds.
  for (const double deadline = now() + seconds; !answer || !unsent.empty();) {
    check_interrupt();
    if (now() > deadline) {
      refuse("gave no answer within {:g} s. Have it flush its output after each line, or raise --read-timeout.",
             seconds);
    }
    std::array<pollfd, 2> ends{{{.fd = output_, .events = POLLIN, .revents = 0},
                                {.fd = unsent.empty() ? -1 : input_, .events = POLLOUT, .revents = 0}}};
    poll(ends.data(), ends.size(), kWaitMilliseconds);
    if (ends[1].revents != 0) {
      const ssize_t count = write(input_, unsent.data(), unsent.size());
      if (count > 0) unsent.remove_prefix(count);
      if (count < 0 && errno == EPIPE) unsent = {};
    }
    if (ends[0].revents != 0 && !receive() && !answer) {
      refuse("{} before it answered. Run the command alone to see why.",
             ending(kSecondsToEnd).value_or("closed its output"));
    }
    if (!answer) answer = take_line();
  }
  owes_answer_ = false;
  return *answer;
}

}  // namespace fewread::io
