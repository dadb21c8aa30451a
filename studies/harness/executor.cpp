#include "studies/harness/executor.hpp"

#include <malloc.h>
#include <omp.h>

#include <atomic>
#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/interrupt.hpp"
#include "studies/harness/stage_work.hpp"

namespace fewread::studies {

Executor::Executor(int threads) : threads_(threads) {
#ifdef __GLIBC__
  // Trials allocate and free the same matrices all the time. By default glibc hands each back to the kernel.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
}

std::vector<std::string> Executor::run(const Stage& stage, const std::function<std::string(size_t)>& unit) {
  StageWork work(stage, unit, journal_, progress_);
  wide_ = stage.wide;
  shown_ = sharing_ == nullptr ? &work : nullptr;
  if (sharing_ != nullptr) return sharing_->run(work);
  work.run_here(threads_, true);
  return work.results();
}

void Executor::for_each(size_t count, const std::function<void(size_t)>& item, double from, double to, bool at_once) {
  std::atomic<size_t> next = 0;
  std::vector<std::exception_ptr> errors(count);
  on_each_thread(wide_ && at_once ? threads_ : 1, [&](int thread) {
    for (size_t index = 0; (index = next++) < count;) {
      errors[index] = failure_of([&] {
        check_interrupt();
        if (wide_ && thread == 0 && shown_ != nullptr)
          shown_->show_progress(std::lerp(from, to, static_cast<double>(index) / static_cast<double>(count)));
        item(index);
      });
      if (errors[index]) next = count;
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

bool Executor::too_few(size_t units) const {
  return sharing_ == nullptr && std::cmp_less(units, 2 * (threads_ > 0 ? threads_ : omp_get_max_threads()));
}

}  // namespace fewread::studies
