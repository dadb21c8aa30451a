#include "studies/harness/ranks/serving_rank.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <utility>

#include "core/interrupt.hpp"
#include "core/vector_level.hpp"
#include "studies/harness/ranks/roll_call.hpp"
#include "studies/harness/stage_work.hpp"

namespace fewread::studies::ranks {
namespace {

/// Threads that run the units they are given, and leave a report of each for the thread that talks to rank 0.
class UnitCrew {
 public:
  UnitCrew(const StageWork& work, int threads)
      : work_(work),
        threads_(std::async(std::launch::async, [this, threads] { on_each_thread(threads, [this](int) { run(); }); })) {
  }
  UnitCrew(const UnitCrew&) = delete;
  UnitCrew& operator=(const UnitCrew&) = delete;

  /// Interrupts the units that still run, since nobody wants them any more.
  ~UnitCrew() {
    std::unique_lock lock(mutex_);
    dismissed_ = true;
    const bool interrupting = busy_ > 0 && !interrupt_requested();
    lock.unlock();
    dealt_.notify_all();
    if (interrupting) request_interrupt();
    threads_.wait();
    if (interrupting) clear_interrupt();
  }

  void add(const Fields& units) {
    const std::scoped_lock lock(mutex_);
    for (const std::string& unit : units) units_.push_back(std::stoull(unit));
    dealt_.notify_all();
  }

  /// Waits for `pause`, or longer while units are in reserve, since no message is urgent then.
  std::vector<Message> reports(std::chrono::microseconds pause) {
    std::unique_lock lock(mutex_);
    reported_.wait_for(lock, units_.empty() ? pause : kLongestPause, [&] { return !reports_.empty(); });
    return std::exchange(reports_, {});
  }

 private:
  void run() {
    std::unique_lock lock(mutex_);
    while (true) {
      dealt_.wait(lock, [&] { return dismissed_ || !units_.empty(); });
      if (dismissed_) return;
      const size_t unit = units_.front();
      units_.pop_front();
      ++busy_;
      lock.unlock();
      Message report = attempt(unit);
      lock.lock();
      --busy_;
      reports_.push_back(std::move(report));
      reported_.notify_one();
    }
  }

  Message attempt(size_t unit) const {
    try {
      const auto start = std::chrono::steady_clock::now();
      std::string records = work_.compute(unit);
      if (records.size() > kLargestRecords)
        refuse("one unit's results exceed 2 GB, the most that ranks can exchange. Run this study in one process.");
      const auto took = (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1);
      return {.kind = Kind::Made, .fields = {std::to_string(unit), std::to_string(took), std::move(records)}};
    } catch (...) {
      return {.kind = Kind::Failed, .fields = {std::to_string(unit), pack_error(std::current_exception())}};
    }
  }

  const StageWork& work_;
  std::mutex mutex_;
  std::condition_variable dealt_;
  std::condition_variable reported_;
  std::deque<size_t> units_;
  std::vector<Message> reports_;
  int busy_ = 0;
  bool dismissed_ = false;
  std::future<void> threads_;  ///< last, since they use all of the above
};

class Server final : public StageSharing {
 public:
  Server(Link& link, int threads) : link_(link), threads_(threads) {}

  bool ended() const { return ended_; }

  std::vector<std::string> run(StageWork& work) override {
    link_.send(0, Kind::Joined, {work.stage().label, std::to_string(work.stage().units)});
    UnitCrew crew(work, work.stage().wide ? 1 : threads_);
    while (true) {
      while (const std::optional<Message> message = link_.poll()) {
        if (message->kind == Kind::Records) return link_.broadcast({});
        ended_ = message->kind == Kind::End;
        if (ended_) throw Interrupted();
        crew.add(message->fields);
      }
      for (const Message& report : crew.reports(link_.pause())) link_.send(0, report.kind, report.fields);
    }
  }

 private:
  Link& link_;
  int threads_;
  bool ended_ = false;
};

enum BeginField : std::uint8_t { kStudyName, kStudySeed, kStudyLevel, kStudyThreads, kStudyOptions };

void run_named_study(Link& link, const std::vector<Study>& offered, const Fields& begin, Server& server) {
  const auto study = std::ranges::find(offered, begin[kStudyName], &Study::name);
  if (study == offered.end()) refuse("it does not run {}. Make every rank ask for the same study.", begin[kStudyName]);
  Settings settings(study->options);
  const Fields given = unpack(begin[kStudyOptions]);
  for (size_t i = 0; i < given.size(); i += 3) settings.set(given[i], given[i + 1], given[i + 2]);
  use_vector_level(begin[kStudyLevel]);
  link.send(0, Kind::Ready, fingerprint(*study, settings));
  Executor executor = Executor(std::stoi(begin[kStudyThreads])).sharing(server);
  study->run(settings, std::stoull(begin[kStudySeed]), executor);
  throw std::runtime_error("it finished the study before rank 0 did.");
}

}  // namespace

void serve_study(Link& link, const std::vector<Study>& offered, const Fields& begin) {
  Server server(link, std::stoi(begin[kStudyThreads]));
  try {
    run_named_study(link, offered, begin, server);
  } catch (...) {
    // Rank 0 heeds this only if it goes on to another stage, and so did not meet the same end itself.
    if (!server.ended()) link.send(0, Kind::Left, {pack_error(std::current_exception())});
  }
  for (bool ended = server.ended(); !ended;) {
    const Kind kind = link.receive().kind;
    if (kind == Kind::Records) link.broadcast({});
    ended = kind == Kind::End;
  }
  link.send(0, Kind::Stopped, {});
  link.flush();
}

}  // namespace fewread::studies::ranks
