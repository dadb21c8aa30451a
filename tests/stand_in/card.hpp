// A stand-in for a GPU, on the host. It follows the manuals of the CUDA runtime, cuBLAS and cuDNN, and aborts where a
// caller does not. It knows nothing of threads, timing or tensor cores' rounding. These variables set it up:
//
//   STAND_IN_CAPABILITY  such as 80
//   STAND_IN_MEBIBYTES   the card's memory
//   STAND_IN_FAIL        the call of this number, counted from 1, fails. It says so on standard error
//   STAND_IN_ECC         if set, that failure is an uncorrectable memory error
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

namespace stand_in {

int setting(const char* name, int fallback);
inline int capability() { return setting("STAND_IN_CAPABILITY", 80); }
inline size_t total_bytes() { return static_cast<size_t>(setting("STAND_IN_MEBIBYTES", 256)) << 20; }
inline constexpr int kOldestCapability = 75;

/// Aborts with the rule that was broken.
void require(bool holds, const char* rule);

/// Counts a call, and says whether it is the one to fail.
bool fails(const char* call);

/// Starts with bytes that are NaN in every format, and ends at a page that nothing may touch. Null if there is no room.
void* allocate(size_t bytes);
void release(void* memory);
size_t free_bytes();
/// Whether all these bytes lie in one allocation.
bool on_card(const void* memory, size_t bytes);

/// The card's memory can be touched only during `work`.
void with_memory(const std::function<void()>& work);

/// Work on the stream. A failure while it runs shows only at a later call that waits, and then at every call.
void enqueue(const char* call, const std::function<void()>& work);
/// What a call returns. One that `waits` meets a failure of earlier work.
cudaError_t status(bool waits);
/// Keeps an error for cudaGetLastError.
cudaError_t report(cudaError_t error);
cudaError_t take_last_error();

}  // namespace stand_in
