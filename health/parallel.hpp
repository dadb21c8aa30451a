#pragma once

#include <cstdint>
#include <functional>

namespace fewread::health {

/// `threads`, or one for each core where it is 0.
int thread_count(int threads);

/// Runs task(0 .. count - 1), each thread taking one contiguous share. A task's exception, or a request to stop, ends
/// the loop early and is thrown to the caller.
void run_shares(std::int64_t count, int threads, const std::function<void(std::int64_t)>& task);

}  // namespace fewread::health
