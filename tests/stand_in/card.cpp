#include "tests/stand_in/card.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace stand_in {
namespace {

/// cudaMalloc aligns to at least this.
constexpr size_t kAlignment = 256;

struct Allocation {
  size_t bytes = 0;
  char* pages = nullptr;
  size_t mapped = 0;  ///< without the guard page
};

struct Card {
  std::recursive_mutex mutex;
  std::map<const char*, Allocation> allocations;
  size_t used = 0;
  int calls = 0;
  cudaError_t pending = cudaSuccess;
  cudaError_t sticky = cudaSuccess;
};

Card& card() {
  static Card one;
  return one;
}

thread_local cudaError_t last_error = cudaSuccess;

size_t rounded_up(size_t bytes, size_t step) { return (bytes + step - 1) / step * step; }

void protect(int access) {
  for (const auto& [start, own] : card().allocations) mprotect(own.pages, own.mapped, access);
}

}  // namespace

int setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : std::stoi(text);
}

void require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "stand-in: broken rule: %s\n", rule);
  std::abort();
}

bool fails(const char* call) {
  const std::scoped_lock turn(card().mutex);
  if (++card().calls != setting("STAND_IN_FAIL", 0)) return false;
  std::fprintf(stderr, "stand-in: failing %s\n", call);
  return true;
}

void* allocate(size_t bytes) {
  const std::scoped_lock turn(card().mutex);
  if (bytes > free_bytes()) return nullptr;
  const auto page = static_cast<size_t>(getpagesize());
  const size_t mapped = rounded_up(bytes, page);
  auto* pages =
      static_cast<char*>(mmap(nullptr, mapped + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::memset(pages, 0xff, mapped);
  mprotect(pages, mapped + page, PROT_NONE);
  char* start = pages + mapped - rounded_up(bytes, kAlignment);
  card().allocations[start] = {bytes, pages, mapped};
  card().used += bytes;
  return start;
}

void release(void* memory) {
  const std::scoped_lock turn(card().mutex);
  const auto own = card().allocations.extract(static_cast<const char*>(memory));
  require(!own.empty(), "cudaFree takes what cudaMalloc gave, once");
  munmap(own.mapped().pages, own.mapped().mapped + getpagesize());
  card().used -= own.mapped().bytes;
}

size_t free_bytes() { return total_bytes() - card().used; }

bool on_card(const void* memory, size_t bytes) {
  const std::scoped_lock turn(card().mutex);
  const auto* first = static_cast<const char*>(memory);
  auto own = card().allocations.upper_bound(first);
  if (own == card().allocations.begin()) return false;
  --own;
  return first + bytes <= own->first + own->second.bytes;
}

void with_memory(const std::function<void()>& work) {
  const std::scoped_lock turn(card().mutex);
  protect(PROT_READ | PROT_WRITE);
  work();
  protect(PROT_NONE);
}

void enqueue(const char* call, const std::function<void()>& work) {
  const std::scoped_lock turn(card().mutex);
  require(capability() >= kOldestCapability, "no kernel starts on a card without its code");
  if (fails(call))
    card().pending = setting("STAND_IN_ECC", 0) != 0 ? cudaErrorECCUncorrectable : cudaErrorLaunchFailure;
  if (card().pending == cudaSuccess) with_memory(work);
}

cudaError_t status(bool waits) {
  const std::scoped_lock turn(card().mutex);
  if (waits) card().sticky = card().pending;
  return report(card().sticky);
}

cudaError_t report(cudaError_t error) {
  if (error != cudaSuccess) last_error = error;
  return error;
}

cudaError_t take_last_error() { return std::exchange(last_error, card().sticky); }

}  // namespace stand_in
