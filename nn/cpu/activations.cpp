#include "nn/cpu/activations.hpp"

#include <sys/mman.h>

#include <new>

namespace fewread::nn {

float* FloatBuffer::reserve(size_t count) {
  if (count <= capacity_) return data();
  // Transformed weights are 100 MB that are streamed over and over, so huge pages save both page faults and TLB misses.
  constexpr size_t kHugePage = size_t{2} << 20;
  constexpr size_t kCacheLine = 64;
  const size_t alignment = count * sizeof(float) >= kHugePage / 2 ? kHugePage : kCacheLine;
  const size_t bytes = (count * sizeof(float) + alignment - 1) / alignment * alignment;
  capacity_ = 0;
  values_.reset(static_cast<float*>(std::aligned_alloc(alignment, bytes)));
  if (!values_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == kHugePage) madvise(data(), bytes, MADV_HUGEPAGE);
#endif
  capacity_ = count;
  return data();
}

}  // namespace fewread::nn
