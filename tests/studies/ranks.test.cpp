// The exchange between ranks, with threads for processes and queues for MPI, where any unit can be made to fail.
#include <atomic>
#include <deque>
#include <future>
#include <latch>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "core/interrupt.hpp"
#include "studies/harness/ranks/first_rank.hpp"
#include "studies/harness/ranks/serving_rank.hpp"
#include "tests/testing.hpp"

namespace fewread::studies::ranks {
namespace {

struct Mailboxes {
  explicit Mailboxes(int size) : messages(size), broadcasts(size) {}

  std::mutex mutex;
  std::vector<std::deque<Message>> messages;
  std::vector<std::deque<Fields>> broadcasts;
};

class QueueLink final : public Link {
 public:
  QueueLink(Mailboxes& boxes, int rank) : boxes_(boxes), rank_(rank) {}

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(boxes_.messages.size()); }
  void flush() override {}

  void send(int to, Kind kind, const Fields& fields) override {
    const std::scoped_lock lock(boxes_.mutex);
    boxes_.messages[to].push_back({rank_, kind, unpack(pack(fields))});
    note_traffic();
  }

  std::optional<Message> poll() override { return next(boxes_.messages[rank_]); }

  Fields broadcast(const Fields& fields) override {
    if (rank_ == 0) {
      const std::scoped_lock lock(boxes_.mutex);
      for (auto& box : boxes_.broadcasts) box.push_back(fields);
    }
    for (;; std::this_thread::sleep_for(pause())) {
      if (const auto received = next(boxes_.broadcasts[rank_])) return *received;
    }
  }

 private:
  template <typename Item>
  std::optional<Item> next(std::deque<Item>& box) {
    const std::scoped_lock lock(boxes_.mutex);
    if (box.empty()) return std::nullopt;
    Item item = std::move(box.front());
    box.pop_front();
    return item;
  }

  Mailboxes& boxes_;
  int rank_;
};

/// A study's work as one rank sees it.
using RankBody = std::function<std::string(int rank, Executor&)>;

/// What rank 0's body returns. It also returns only once every other rank is idle again.
std::string on_ranks(int size, int threads, const RankBody& body) {
  const auto study_of = [&](int rank) -> Study {
    return {.name = "toy",
            .plan = [](const Settings&) { return StudyLayout{}; },
            .run = [&body, rank](const Settings&, std::uint64_t,
                                 Executor& executor) { return StudyResult{.notes = {body(rank, executor)}}; }};
  };
  Mailboxes boxes(size);
  std::vector<Member> members{{"rank 0"}};
  std::vector<std::future<void>> others;
  for (int rank = 1; rank < size; ++rank) {
    members.push_back({fmt::format("rank {}", rank)});
    others.push_back(std::async(std::launch::async, [&, rank] {
      QueueLink link(boxes, rank);
      serve_study(link, {study_of(rank)}, link.receive().fields);
    }));
  }
  QueueLink link(boxes, 0);
  return lead_study(link, members, study_of(0), Settings({}), 1, Executor(threads)).notes.front();
}

}  // namespace

TEST_CASE("ranks run each unit once, and stages that depend on earlier records agree with one process") {
  std::mt19937 random(8);
  for (int trial = 0; trial < 20; ++trial) {
    const size_t first = random() % 60;
    std::atomic<int> computed = 0;
    const RankBody body = [&](int /*rank*/, Executor& executor) {
      std::string story;
      size_t carried = first;
      for (const double share : {0.5, 1.0, 0.5, 1.0}) {
        const Stage stage{.label = "toy", .units = carried % 61, .share_after = share};
        const size_t before = carried;
        const auto unit = [&](size_t index) {
          ++computed;
          std::this_thread::sleep_for(std::chrono::microseconds(50));
          return std::vector<size_t>(index % 3, index + before);
        };
        for (const auto& records : executor.map<size_t>(stage, unit))
          carried = std::accumulate(records.begin(), records.end(), 3 * carried + 1);
        story += fmt::format("{} ", carried);
      }
      return story;
    };
    Executor alone(1);
    const std::string expected = body(0, alone);
    const int units = computed.exchange(0);
    CHECK(on_ranks(2 + trial % 4, 1 + trial % 3, body) == expected);
    CHECK(computed == units);
  }
}

TEST_CASE("a message whose lengths are wrong is refused") {
  const std::string whole = pack({"input", "text"});
  for (const std::string& bytes : {whole.substr(0, whole.size() - 1), whole + "x", "\xF8" + std::string(7, '\xFF')})
    CHECK(mentions(refusal([&] { unpack(bytes); }), "same build"));
  CHECK(mentions(refusal([] { unpack_error(pack({"input"})); }), "same build"));
}

TEST_CASE("with as many units as threads, every thread of every rank gets one") {
  std::latch all_busy(6);
  const std::string ranks = on_ranks(3, 2, [&](int rank, Executor& executor) {
    std::multiset<char> seen;
    const auto unit = [&](size_t) {
      all_busy.arrive_and_wait();
      return std::vector{static_cast<char>('0' + rank)};
    };
    for (const auto& records : executor.map<char>({.units = 6}, unit)) seen.insert(records[0]);
    return std::string(seen.begin(), seen.end());
  });
  CHECK(ranks == "001122");
}

TEST_CASE("a unit's error on another rank is the error of one process") {
  const auto failing_with = [](const std::function<void(size_t)>& fail) {
    std::latch all_busy(3);
    on_ranks(3, 1, [&](int rank, Executor& executor) {
      executor.map<int>({.units = 3}, [&](size_t unit) {
        all_busy.arrive_and_wait();
        if (rank > 0) fail(unit);
        return std::vector<int>{};
      });
      return "";
    });
  };
  CHECK(refusal([&] { failing_with([](size_t) { refuse("a.csv:3: \xff is wrong."); }); }) == "a.csv:3: \xff is wrong.");
  CHECK_THROWS_AS(failing_with([](size_t) { throw std::bad_alloc(); }), std::bad_alloc);
  CHECK_THROWS_WITH(failing_with([](size_t) { throw std::logic_error("broken"); }), "broken");
  CHECK_THROWS_AS(failing_with([](size_t) { throw Interrupted(); }), Interrupted);
  clear_interrupt();
}

TEST_CASE("the lowest unit that fails is reported, though a later one fails first") {
  const RankBody body = [](int /*rank*/, Executor& executor) {
    executor.map<int>({.units = 500}, [](size_t unit) {
      std::this_thread::sleep_for(std::chrono::microseconds(unit == 40 ? 30'000 : 200));
      if (unit >= 40) refuse("unit {}", unit);
      return std::vector<int>{};
    });
    return "";
  };
  for (int size = 2; size <= 5; ++size) CHECK(refusal([&] { on_ranks(size, 2, body); }) == "unit 40");
  CHECK_FALSE(interrupt_requested());
}

TEST_CASE("a rank that fails between stages, or lays out other work, is named") {
  const auto nothing = [](size_t) { return std::vector<int>{}; };
  const RankBody failing = [&](int rank, Executor& executor) {
    executor.map<int>({.units = 5}, nothing);
    if (rank == 2) refuse("w.npy: is gone.");
    executor.map<int>({.units = 5}, nothing);
    return "";
  };
  CHECK(refusal([&] { on_ranks(3, 1, failing); }) == "rank 2: w.npy: is gone.");
  const RankBody straying = [&](int rank, Executor& executor) {
    executor.map<int>({.units = 5U + rank}, nothing);
    return "";
  };
  CHECK_THROWS_WITH(on_ranks(2, 1, straying),
                    "rank 1 laid out other work than rank 0 from the same settings and records.");
}

TEST_CASE("default threads follow the binding and never count a core twice") {
  const std::vector<int> eight{0, 1, 2, 3, 4, 5, 6, 7};
  CHECK(share_cores({{"a", eight}, {"a", eight}, {"a", eight}, {"b", eight}}) == std::vector{3, 3, 2, 8});
  CHECK(share_cores({{"a", {0, 1, 2}}, {"a", {3}}}) == std::vector{3, 1});
  CHECK(share_cores({{"a", {0, 1}}, {"a", {0, 1}}, {"a", {0, 1}}}) == std::vector{1, 1, 1});
  CHECK(share_cores({{.host = "a", .cores = eight, .most_threads = 2}}) == std::vector{2});
  CHECK(share_cores({{.host = "a", .cores = {0}, .fixed_threads = 4}}) == std::vector{4});
}

}  // namespace fewread::studies::ranks
