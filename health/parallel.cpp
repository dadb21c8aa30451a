#include "health/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>

#include "core/interrupt.hpp"

namespace fewread::health {

int thread_count(int threads) { return threads > 0 ? threads : omp_get_max_threads(); }

void run_shares(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task) {
  std::exception_ptr failure;
  std::atomic<bool> failed{false};
#pragma omp parallel for schedule(static) num_threads(std::clamp<std::int64_t>(count, 1, thread_count(threads)))
  for (std::int64_t index = 0; index < count; ++index) {
    if (failed) continue;
    try {
      check_interrupt();
      task(index);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace fewread::health
