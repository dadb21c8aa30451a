#include "health/screen/cpu/kernels.hpp"

#include <hwy/cache_control.h>

#include <algorithm>

#include "health/parallel.hpp"
#include "health/screen/operands.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "health/screen/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fewread::health::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr std::uint32_t kBurst = 64;  ///< words that are made or compared at a time

/// The compiler vectorises this for each level.
HWY_INLINE void make_burst(WordPattern pattern, std::uint64_t first, std::uint32_t* HWY_RESTRICT burst) {
  const std::uint32_t key = WordPattern::key(first);
  if (pattern.hashed) {
    for (std::uint32_t i = 0; i < kBurst; ++i) burst[i] = WordPattern::hash(key ^ i) ^ pattern.constant;
  } else {
    for (std::uint32_t i = 0; i < kBurst; ++i) burst[i] = pattern.constant;
  }
}

/// Streaming stores go past the caches, to the memory that is under test.
void write_kernel(std::uint32_t* words, std::uint64_t first, size_t count, WordPattern pattern) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  HWY_ALIGN_MAX std::uint32_t burst[kBurst];
  for (size_t at = 0; at < count; at += kBurst) {
    make_burst(pattern, first + at, burst);
#pragma GCC unroll 16
    for (size_t i = 0; i < kBurst; i += hn::Lanes(tag)) hn::Stream(hn::Load(tag, burst + i), tag, words + at + i);
  }
  hwy::FlushStream();
}

/// Each word is read once, so an error that does not come again is still reported as it was seen.
void read_kernel(const std::uint32_t* words, std::uint64_t first, size_t count, WordPattern pattern,
                 BadValues& findings) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  HWY_ALIGN_MAX std::uint32_t masks[kBurst];
  for (size_t at = 0; at < count; at += kBurst) {
    make_burst(pattern, first + at, masks);
    auto any = hn::Zero(tag);
#pragma GCC unroll 16
    for (size_t i = 0; i < kBurst; i += hn::Lanes(tag)) {
      const auto mask = hn::Xor(hn::Load(tag, masks + i), hn::Load(tag, words + at + i));
      hn::Store(mask, tag, masks + i);
      any = hn::Or(any, mask);
    }
    if (hn::AllTrue(tag, hn::Eq(any, hn::Zero(tag)))) continue;
    for (size_t i = 0; i < kBurst; ++i) {
      if (masks[i] != 0) findings.add({first + at + i, masks[i] ^ pattern.at(first + at + i), masks[i], false});
    }
  }
}

void integer_kernel(const std::int16_t* a, size_t depth, const std::int16_t* b, std::int32_t* sums, size_t count) {
  for (size_t j = 0; j < count; ++j, b += depth) {
    std::int32_t sum = 0;
    for (size_t k = 0; k < depth; ++k) sum += a[k] * b[k];
    sums[j] = sum;
  }
}

/// `sums` (6 x 8) = six rows of A times eight of B, each stored with k outermost.
void double_kernel(const double* a, const double* b, size_t depth, double* sums) {
  constexpr hn::CappedTag<double, 8> kTag;
  constexpr size_t kWidth = hn::MaxLanes(kTag);
  hn::Vec<decltype(kTag)> partial[48 / kWidth];
#pragma GCC unroll 48
  for (auto& sum : partial) sum = hn::Zero(kTag);
  for (size_t k = 0; k < depth; ++k, a += 6, b += 8) {
#pragma GCC unroll 48
    for (size_t s = 0; s < 48; s += kWidth) {
      partial[s / kWidth] = hn::MulAdd(hn::Set(kTag, a[s / 8]), hn::LoadU(kTag, b + s % 8), partial[s / kWidth]);
    }
  }
#pragma GCC unroll 48
  for (size_t s = 0; s < 48; s += kWidth) hn::StoreU(partial[s / kWidth], kTag, sums + s);
}

}  // namespace fewread::health::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread::health {

HWY_EXPORT(write_kernel);
HWY_EXPORT(read_kernel);
HWY_EXPORT(integer_kernel);
HWY_EXPORT(double_kernel);

namespace {

/// `count` rows from `first` on, in panels of `width` rows with k outermost, and padded with zeros.
std::vector<double> panels_of(const Matrix& values, int first, int count, size_t width) {
  const size_t depth = values.cols();
  std::vector<double> panels((count + width - 1) / width * width * depth);
  for (int i = 0; i < count; ++i) {
    const float* row = values.row(first + i).data();
    for (size_t k = 0; k < depth; ++k) panels[(i / width * depth + k) * width + i % width] = row[k];
  }
  return panels;
}

/// Tells the compiler that unknown code reads and writes this memory, so it can neither drop the stores before nor
/// foresee the loads after, even with the whole program in view.
void expose(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

}  // namespace

void write_pages(std::uint32_t* words, std::uint64_t first, size_t count, WordPattern pattern) {
  HWY_DYNAMIC_DISPATCH(write_kernel)(words, first, count, pattern);
  expose(words);
}

void read_pages(const std::uint32_t* words, std::uint64_t first, size_t count, WordPattern pattern,
                BadValues& findings) {
  expose(words);
  HWY_DYNAMIC_DISPATCH(read_kernel)(words, first, count, pattern, findings);
}

void store_floats(NumberType type, std::span<const float> values, void* words) {
  if (type == NumberType::Fp32) {
    std::memcpy(words, values.data(), values.size_bytes());
    return;
  }
  const FloatFormat format = format_of(type);
  std::ranges::transform(values, static_cast<std::uint16_t*>(words), [&](float value) { return format.encode(value); });
}

void multiply_integers(std::span<const std::int16_t> a, const std::int16_t* b, std::span<std::int32_t> sums) {
  HWY_DYNAMIC_DISPATCH(integer_kernel)(a.data(), a.size(), b, sums.data(), sums.size());
}

std::vector<double> product_in_doubles(const Matrix& a, const Matrix& b, int threads) {
  constexpr int kBand = 32;  // rows of B that stay in the cache while A passes
  const size_t depth = a.cols();
  const size_t cols = b.rows();
  const std::vector<double> of_a = panels_of(a, 0, a.rows(), 6);
  std::vector<double> product(a.rows() * cols);
  run_shares((b.rows() + kBand - 1) / kBand, threads, [&](int band) {
    const int first = band * kBand;
    const int count = std::min(kBand, b.rows() - first);
    const std::vector<double> of_b = panels_of(b, first, count, 8);
    double sums[6][8];
    for (int i = 0; i < a.rows(); i += 6) {
      for (int j = 0; j < count; j += 8) {
        HWY_DYNAMIC_DISPATCH(double_kernel)(&of_a[i * depth], &of_b[j * depth], depth, &sums[0][0]);
        for (int r = 0; r < std::min(6, a.rows() - i); ++r) {
          std::copy_n(sums[r], std::min(8, count - j), &product[(i + r) * cols + first + j]);
        }
      }
    }
  });
  return product;
}

}  // namespace fewread::health
#endif
