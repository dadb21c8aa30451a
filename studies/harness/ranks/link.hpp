#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "studies/harness/ranks/launcher.hpp"
#include "studies/harness/ranks/message.hpp"

namespace fewread::studies::ranks {

/// Of one message. MPI counts bytes in an int, and this leaves room for the fields beside a unit's records.
constexpr size_t kLargestRecords = 2'000'000'000;
/// Between two polls. Each poll takes the core from a thread that computes.
constexpr std::chrono::microseconds kLongestPause(10'000);

/// Messages between ranks, in the order of their sending. One thread at a time may use it. MPI's own waits spin, so
/// every wait here polls and sleeps.
class Link {
 public:
  virtual ~Link() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  /// Returns at once. The message may not move until this rank next polls or waits.
  virtual void send(int to, Kind kind, const Fields& fields) = 0;
  virtual std::optional<Message> poll() = 0;
  /// Waits until all that was sent is on its way.
  virtual void flush() = 0;
  /// Every rank calls this, and gets rank 0's fields, of any size.
  virtual Fields broadcast(const Fields& fields) = 0;

  Message receive();
  void send_to_others(Kind kind);
  /// How long to sleep before the next poll: a small share of the time since the last message.
  std::chrono::microseconds pause() const;

 protected:
  void note_traffic() { last_traffic_ = std::chrono::steady_clock::now(); }

 private:
  std::chrono::steady_clock::time_point last_traffic_ = std::chrono::steady_clock::now();
};

/// Starts MPI. Refuses a launch that this build cannot join, and returns nothing if the process turns out to be alone.
std::unique_ptr<Link> open_link(const Launch& launch);

}  // namespace fewread::studies::ranks
