// libFuzzer's entry points. FEWREAD_FUZZ_TARGET picks the target, and FEWREAD_FUZZ_SECONDS ends the run.
#include "tests/fuzz/harness.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>

#include "api/catalogue.hpp"
#include "api/command_line.hpp"

namespace fewread::fuzz {
namespace {

constexpr int kSecondsForOneInput = 20;

/// Counts processor time, so that a busy or paused machine neither shortens a run nor looks like a hang.
class ProcessorAlarm {
 public:
  explicit ProcessorAlarm(int signal) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = signal;
    require(timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer_) == 0, "the system has a timer to spare");
  }

  void set(int seconds) {
    const itimerspec once{.it_value = {.tv_sec = seconds}};
    timer_settime(timer_, 0, &once, nullptr);
  }

 private:
  timer_t timer_{};
};

Target chosen_target() {
  const std::map<std::string, Target> targets{{"text", text_target()},     {"tensors", tensor_target()},
                                              {"yaml", yaml_target()},     {"options", option_target()},
                                              {"ledger", ledger_target()}, {"health", health_target()}};
  const char* name = std::getenv("FEWREAD_FUZZ_TARGET");
  require(name != nullptr && targets.contains(name), "FEWREAD_FUZZ_TARGET names a target of scripts/fuzz.sh");
  if (const char* seconds = std::getenv("FEWREAD_FUZZ_SECONDS")) {
    ProcessorAlarm(SIGUSR1).set(std::stoi(seconds));  // libFuzzer then prints its totals and exits
  }
  return targets.at(name);
}

}  // namespace

std::string saved(const std::string& name, std::string_view bytes) {
  require(!(std::ofstream(name, std::ios::binary) << bytes << std::flush).fail(), "the working folder can be written");
  return name;
}

std::string_view take_part(std::string_view& bytes, char separator) {
  const std::string_view part = bytes.substr(0, bytes.find(separator));
  bytes.remove_prefix(std::min(bytes.size(), part.size() + 1));
  return part;
}

std::string confined(std::string_view text) {
  std::string plain(text);
  std::ranges::replace_if(plain, [](char c) { return c == '/' || c == '\\'; }, '_');
  return plain;
}

void run_verb(const std::vector<std::string>& words) {
  static const std::vector<api::Verb> all = api::verbs();
  const auto verb = std::ranges::find(all, words.front(), &api::Verb::name);
  require(verb != all.end(), "the verb exists");
  const api::Invocation invocation = api::parse_command_line(*verb, {words.begin() + 1, words.end()});
  const api::Reply reply = api::call(*verb, invocation);
  reply.show(invocation.settings.text("format"));
  if (reply.failure) std::rethrow_exception(reply.failure);
}

std::string format_for(std::string_view bytes) {
  constexpr std::array kFormats{"text", "csv", "json", "markdown", "latex"};
  return kFormats[bytes.size() % kFormats.size()];
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(fmt::format("it is untrue that {}", promise));
}

}  // namespace fewread::fuzz

/// Any exception but InputError ends the process where it is thrown, which libFuzzer reports.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace fewread::fuzz;
  static const Target target = chosen_target();
  static ProcessorAlarm hang(SIGABRT);
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const auto parser = std::ranges::find(target, input.empty() ? '\0' : input.front(), &Parser::tag);
  if (parser == target.end()) return -1;
  hang.set(kSecondsForOneInput);
  try {
    parser->parse(input.substr(1));
  } catch (const fewread::InputError& refusal) {
    require(*refusal.what() != '\0', "a refusal says why");
  }
  hang.set(0);
  return 0;
}
