// Rank 0 computes on other threads than the caller's, which only deals units and so answers at once.
#include "studies/harness/ranks/first_rank.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <map>
#include <span>
#include <thread>
#include <utility>

#include "core/interrupt.hpp"
#include "core/vector_level.hpp"
#include "studies/harness/stage_work.hpp"
#include "studies/harness/study_run.hpp"

namespace fewread::studies::ranks {
namespace {

/// A rank holds about this much work in reserve for each thread, so that short units never wait for a message.
constexpr double kReserveMicroseconds = 50'000;

class UnitScheduler final : public StageSharing {
 public:
  UnitScheduler(Link& link, const std::vector<Member>& members, int threads) : link_(link), members_(members) {
    for (const Member& member : members) {
      hands_.push_back({.threads = static_cast<size_t>(threads > 0 ? threads : member.threads)});
      all_threads_ += hands_.back().threads;
    }
  }
  UnitScheduler(const UnitScheduler&) = delete;
  UnitScheduler& operator=(const UnitScheduler&) = delete;

  ~UnitScheduler() override {  // NOLINT(bugprone-exception-escape): ending the job is better than leaving ranks to wait
    for (int rank = 1; rank <= begun_; ++rank) link_.send(rank, Kind::End, {});
    while (begun_ > 0) begun_ -= link_.receive().kind == Kind::Stopped ? 1 : 0;
  }

  void begin(const Study& study, const Settings& settings, std::uint64_t seed) {
    Fields given;
    for (const Option& option : study.options) {
      if (settings.given(option.name))
        given.insert(given.end(), {option.name, settings.text(option.name), settings.origin(option.name)});
    }
    for (int rank = 1; rank < link_.size(); begun_ = rank++) {
      link_.send(rank, Kind::Begin,
                 {study.name, std::to_string(seed), vector_level(), std::to_string(hands_[rank].threads), pack(given)});
    }
    link_.flush();
    const Fields own = fingerprint(study, settings);
    std::map<int, Message> answers;  // by rank, so that the same one is named each time
    while (std::ssize(answers) < begun_) {
      Message message = link_.receive();
      if (!answers.try_emplace(message.from, message).second) early_.push_back(std::move(message));
    }
    for (const auto& [rank, answer] : answers) {
      if (answer.kind == Kind::Left) throw_departure(answer);
      require_same(own, answer.fields, members_[rank]);
    }
  }

  std::vector<std::string> run(StageWork& work) override {
    publish();
    for (Hand& hand : hands_) hand = {.threads = hand.threads};
    joined_ = 1;
    for (const Message& message : std::exchange(early_, {})) hear(message, work);
    auto own = std::async(std::launch::async, [&] { work.run_here(static_cast<int>(hands_[0].threads), false); });
    try {
      while (!work.settled() || (joined_ < hands_.size() && !work.failed())) {
        check_interrupt();
        if (const std::optional<Message> message = link_.poll()) {
          hear(*message, work);
        } else if (own.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
          std::this_thread::sleep_for(pause());
        } else {
          own.wait_for(pause());
        }
        work.show_progress();
      }
    } catch (...) {
      work.cancel();
      throw;
    }
    own.get();
    unpublished_ = work.results();
    Fields records = *unpublished_;
    // The others need the records only to lay out a further stage. So a study's last and largest never travel back.
    if (work.stage().share_after < 1) publish();
    return records;
  }

 private:
  /// A rank's part in the present stage.
  struct Hand {
    size_t threads = 1;
    size_t held = 0;
    double made = 0;
    double microseconds = 0;
  };

  /// An eighth of the time until the first rank could run out of units, going by its units so far.
  std::chrono::microseconds pause() const {
    std::chrono::microseconds safe = kLongestPause;
    for (const Hand& hand : std::span(hands_).subspan(1)) {
      const size_t reserve = std::max<size_t>(hand.held / hand.threads, 1) - 1;
      const double lasts = static_cast<double>(reserve) * hand.microseconds / (hand.made + 1);
      safe = std::min(safe, std::chrono::microseconds(std::llround(lasts / 8)));
    }
    return std::max(safe, link_.pause());
  }

  void publish() {
    if (!unpublished_) return;
    link_.send_to_others(Kind::Records);
    link_.broadcast(*std::exchange(unpublished_, std::nullopt));
  }

  void hear(const Message& message, StageWork& work) {
    const Fields& fields = message.fields;
    const Member& member = members_[message.from];
    Hand& hand = hands_[message.from];
    if (message.kind == Kind::Left) throw_departure(message);
    if (message.kind == Kind::Failed) return work.fail(std::stoull(fields[0]), stopping(unpack_error(fields[1])));
    if (message.kind == Kind::Made) {
      work.finish(std::stoull(fields[0]), fields[2]);
      --hand.held;
      ++hand.made;
      hand.microseconds += std::stod(fields[1]);
    } else if (fields == Fields{work.stage().label, std::to_string(work.stage().units)}) {
      ++joined_;
    } else {
      throw std::runtime_error(member.name + " laid out other work than rank 0 from the same settings and records.");
    }
    deal(message.from, work);
  }

  [[noreturn]] void throw_departure(const Message& left) const {
    std::rethrow_exception(unpack_error(left.fields[0], members_[left.from].name + ": "));
  }

  /// An interrupt of any rank is one of the run.
  static std::exception_ptr stopping(const std::exception_ptr& error) {
    if (pack_error(error) == pack_error(std::make_exception_ptr(Interrupted()))) request_interrupt();
    return error;
  }

  /// The reserve shrinks toward the stage's end, so that no unit waits on one rank while another is idle.
  void deal(int rank, StageWork& work) {
    Hand& hand = hands_[rank];
    const auto by_time = static_cast<size_t>(kReserveMicroseconds * hand.made / (hand.microseconds + 1));
    const size_t wanted =
        (work.stage().wide ? 1 : hand.threads) * (1 + std::min(by_time, work.unstarted() / (2 * all_threads_)));
    Fields units;
    for (; hand.held < wanted; ++hand.held) {
      const std::optional<size_t> unit = work.take();
      if (!unit) break;
      units.push_back(std::to_string(*unit));
    }
    if (!units.empty()) link_.send(rank, Kind::Units, units);
  }

  Link& link_;
  const std::vector<Member>& members_;
  std::vector<Hand> hands_;
  size_t all_threads_ = 0;
  int begun_ = 0;
  size_t joined_ = 0;
  std::vector<Message> early_;  ///< came before the first stage
  std::optional<Fields> unpublished_;
};

}  // namespace

StudyResult lead_study(Link& link, const std::vector<Member>& members, const Study& study, const Settings& settings,
                       std::uint64_t seed, const Executor& executor) {
  if (const auto name = piped_input(study.options, settings))
    settings.reject(*name, "this is a pipe or a device, which several ranks cannot read. Save its contents to a file.");
  UnitScheduler dealer(link, members, executor.threads());
  dealer.begin(study, settings, seed);
  Executor shared = executor.sharing(dealer);
  return study.run(settings, seed, shared);
}

}  // namespace fewread::studies::ranks
