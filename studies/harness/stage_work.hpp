#pragma once

#include <exception>
#include <mutex>
#include <optional>

#include "studies/harness/executor.hpp"

namespace fewread::studies {

/// One stage while it runs: which units are to start, and what the others gave. Any thread may call any member but
/// show_progress() and results(), which are for the thread that runs the study.
class StageWork {
 public:
  using Unit = std::function<std::string(size_t)>;

  /// Units that the journal holds are finished from the start.
  StageWork(const Stage& stage, const Unit& unit, Journal* journal, Progress& progress);

  const Stage& stage() const { return stage_; }
  std::string compute(size_t index) const;

  /// Units start in order, and none after a failure. So every unit below a failed one still runs, and the lowest
  /// failure is always the same.
  std::optional<size_t> take();
  size_t unstarted() const;
  void finish(size_t index, std::string records);
  void fail(size_t index, std::exception_ptr error);
  void cancel();

  /// Takes and computes units until none is left.
  void run_here(int threads, bool showing_progress);

  bool failed() const;
  /// Every unit has finished, or every unit below the lowest that failed.
  bool settled() const;
  void show_progress(double of_next_unit = 0);
  /// Once settled. Throws the error of the lowest unit that failed.
  std::vector<std::string> results();

 private:
  const Stage& stage_;
  const Unit& unit_;
  Journal* journal_;
  Progress& progress_;
  std::uint64_t number_;
  mutable std::mutex mutex_;
  std::vector<std::string> results_;
  std::vector<bool> finished_;
  std::vector<size_t> waiting_;  ///< the next to start is last
  size_t finished_count_ = 0;
  size_t first_unfinished_ = 0;
  size_t first_failed_;
  std::exception_ptr error_;
};

/// Runs a stage together with other processes.
class StageSharing {
 public:
  virtual ~StageSharing() = default;
  virtual std::vector<std::string> run(StageWork& work) = 0;
};

/// Calls `work`, which must not throw, with each thread's number. The caller is thread 0. 0 threads means one a core.
void on_each_thread(int threads, const std::function<void(int)>& work);

}  // namespace fewread::studies
