#include "studies/harness/stage_work.hpp"

#include <omp.h>

#include "core/interrupt.hpp"
#include "studies/harness/journal.hpp"

namespace fewread::studies {

StageWork::StageWork(const Stage& stage, const Unit& unit, Journal* journal, Progress& progress)
    : stage_(stage),
      unit_(unit),
      journal_(journal),
      progress_(progress),
      number_(journal != nullptr ? journal->next_stage() : 0),
      results_(stage.units),
      finished_(stage.units),
      first_failed_(stage.units) {
  for (size_t index = stage.units; index-- > 0;) {
    if (auto earlier = journal != nullptr ? journal->take({number_, index}) : std::nullopt) {
      results_[index] = std::move(*earlier);
      finished_[index] = true;
      ++finished_count_;
    } else {
      waiting_.push_back(index);
    }
  }
  if (stage.share_before == 0) progress.clear();
  first_unfinished_ = waiting_.empty() ? stage.units : waiting_.back();
}

std::string StageWork::compute(size_t index) const {
  check_interrupt();
  return unit_(index);
}

std::optional<size_t> StageWork::take() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) return std::nullopt;
  const size_t index = waiting_.back();
  waiting_.pop_back();
  return index;
}

size_t StageWork::unstarted() const {
  const std::scoped_lock lock(mutex_);
  return waiting_.size();
}

void StageWork::finish(size_t index, std::string records) {
  if (journal_ != nullptr) journal_->append({number_, index}, records);
  const std::scoped_lock lock(mutex_);
  results_[index] = std::move(records);
  finished_[index] = true;
  ++finished_count_;
  while (first_unfinished_ < stage_.units && finished_[first_unfinished_]) ++first_unfinished_;
}

void StageWork::fail(size_t index, std::exception_ptr error) {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
  if (index >= first_failed_) return;
  first_failed_ = index;
  error_ = std::move(error);
}

void StageWork::cancel() {
  const std::scoped_lock lock(mutex_);
  waiting_.clear();
}

void StageWork::run_here(int threads, bool showing_progress) {
  if (showing_progress && unstarted() > 0) show_progress();
  on_each_thread(stage_.wide ? 1 : threads, [&](int thread) {
    while (const std::optional<size_t> index = take()) {
      try {
        finish(*index, compute(*index));
        if (showing_progress && thread == 0) show_progress();
      } catch (...) {
        fail(*index, std::current_exception());
      }
    }
  });
}

bool StageWork::failed() const {
  const std::scoped_lock lock(mutex_);
  return first_failed_ < stage_.units;
}

bool StageWork::settled() const {
  const std::scoped_lock lock(mutex_);
  return first_unfinished_ >= first_failed_;
}

void StageWork::show_progress(double of_next_unit) {
  std::unique_lock lock(mutex_);
  const double share =
      stage_.units > 0 ? (static_cast<double>(finished_count_) + of_next_unit) / static_cast<double>(stage_.units) : 1;
  lock.unlock();
  progress_.show(stage_.label, stage_.share_before + share * (stage_.share_after - stage_.share_before));
}

std::vector<std::string> StageWork::results() {
  if (error_ || stage_.share_after >= 1) progress_.clear();
  if (error_) std::rethrow_exception(error_);
  return std::move(results_);
}

void on_each_thread(int threads, const std::function<void(int)>& work) {
  if (threads == 1) return work(0);  // outside any team, so that the work may start its own
#pragma omp parallel num_threads(threads > 0 ? threads : omp_get_max_threads())
  work(omp_get_thread_num());
}

}  // namespace fewread::studies
