#include "studies/harness/executor.hpp"

#include <malloc.h>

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
  if (sharing_ != nullptr) return sharing_->run(work);
  work.run_here(threads_, true);
  return work.results();
}

}  // namespace fewread::studies
