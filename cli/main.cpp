#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <new>

#include "api/catalogue.hpp"
#include "api/command_line.hpp"
#include "cli/help.hpp"
#include "core/interrupt.hpp"
#include "core/text.hpp"
#include "core/version.hpp"

namespace fewread::cli {
namespace {

constexpr int kCouldNotFinish = 3;
constexpr int kInterrupted = 130;

void handle_stop_signals(void (*handler)(int)) {
  struct sigaction action{};  // without SA_RESTART, so that a blocked read returns
  action.sa_handler = handler;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

void on_first_signal(int /*signal*/) {
  request_interrupt();
  handle_stop_signals(SIG_DFL);
}

api::Exit dispatch(const std::vector<std::string>& words) {
  if (words.empty() || api::asks_for_help({words.front()})) {
    fmt::print("{}", overview_help());
    return api::Exit::Done;
  }
  if (words.front() == "--version") {
    fmt::print("fewread {}\n", version());
    return api::Exit::Done;
  }
  const api::Verb verb = api::find_verb(words.front(), command_verbs());
  const std::vector<std::string> rest(words.begin() + 1, words.end());
  if (api::asks_for_help(rest)) {
    fmt::print("{}", verb_help(verb));
    return api::Exit::Done;
  }
  const api::Invocation invocation = api::parse_command_line(verb, rest);
  const api::Reply reply = api::call(verb, invocation);
  fmt::print("{}", reply.show(invocation.settings.text("format")));
  if (reply.failure) std::rethrow_exception(reply.failure);
  return reply.status;
}

bool output_failed() { return std::fflush(stdout) != 0 || std::ferror(stdout) != 0; }

/// A signal or a failed write surfaces as whatever error the code at hand raises, so those two are named first.
/// Nothing here allocates, since memory may be what ran out.
int fail(int status, const char* message, const char* cure = "") {
  if (!studies::is_first_rank())
    return 0;  // rank 0 tells why, and a launcher that saw a failure here might kill it first
  if (interrupt_requested()) {
    std::fputs("fewread: interrupted.\n", stderr);
    return kInterrupted;
  }
  if (output_failed()) {
    std::fprintf(stderr, "fewread: cannot write to standard output: %s. Send it elsewhere.\n", std::strerror(errno));
    return kCouldNotFinish;
  }
  std::fprintf(stderr, "fewread: %s%s\n", message, cure);
  return status;
}

int run_process(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    studies::start_ranks(join(words, "\n"));
    if (!studies::is_first_rank()) {
      studies::serve_studies(api::all_studies());
      return 0;
    }
    const api::Exit status = dispatch(words);
    return output_failed() ? fail(kCouldNotFinish, "the output is incomplete.") : static_cast<int>(status);
  } catch (const InputError& error) {
    return fail(static_cast<int>(api::Exit::BadInput), error.what());
  } catch (const Interrupted&) {
    return fail(kInterrupted, "interrupted.");
  } catch (const std::bad_alloc&) {
    return fail(kCouldNotFinish, "out of memory. Use fewer --threads or a smaller problem.");
  } catch (const std::exception& error) {
    return fail(kCouldNotFinish, "could not finish: ", error.what());
  }
}

}  // namespace
}  // namespace fewread::cli

int main(int argc, char** argv) {
  using namespace fewread;
  using namespace fewread::cli;
  handle_stop_signals(on_first_signal);
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size then fails the write, as a full disk does
  const int status = run_process(argc, argv);
  studies::finish_ranks();
  return status;
}
