#include "core/vector_math.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/vector_math.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fewread::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr size_t kLanes = hn::MaxLanes(kFloats);

float dot_kernel(const float* a, const float* b, size_t size) {
  auto even = hn::Zero(kFloats);
  auto odd = hn::Zero(kFloats);
  size_t i = 0;
  for (; i + 2 * kLanes <= size; i += 2 * kLanes) {
    even = hn::MulAdd(hn::LoadU(kFloats, a + i), hn::LoadU(kFloats, b + i), even);
    odd = hn::MulAdd(hn::LoadU(kFloats, a + i + kLanes), hn::LoadU(kFloats, b + i + kLanes), odd);
  }
  float sum = hn::GetLane(hn::SumOfLanes(kFloats, hn::Add(even, odd)));
  for (; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

void add_scaled_kernel(float* sum, float factor, const float* term, size_t size) {
  const auto factors = hn::Set(kFloats, factor);
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    hn::StoreU(hn::MulAdd(factors, hn::LoadU(kFloats, term + i), hn::LoadU(kFloats, sum + i)), kFloats, sum + i);
  }
  for (; i < size; ++i) sum[i] += factor * term[i];
}

float max_abs_kernel(const float* values, size_t size) {
  auto tops = hn::Zero(kFloats);
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes) tops = hn::Max(tops, hn::Abs(hn::LoadU(kFloats, values + i)));
  float top = hn::GetLane(hn::MaxOfLanes(kFloats, tops));
  for (; i < size; ++i) top = std::max(top, std::abs(values[i]));
  return top;
}

/// The largest value with at most `place` values below it. Counting for each has no branch to mispredict.
float ranked_kernel(const float* values, size_t size, size_t place) {
  const auto one = hn::Set(kFloats, 1);
  auto best = hn::Set(kFloats, -INFINITY);
  for (size_t i = 0; i < size; i += kLanes) {
    std::array<float, kLanes> some{};
    some.fill(-INFINITY);
    std::copy_n(values + i, std::min(kLanes, size - i), some.begin());
    const auto own = hn::LoadU(kFloats, some.data());
    auto below = hn::Zero(kFloats);
    for (size_t j = 0; j < size; ++j)
      below = hn::Add(below, hn::IfThenElseZero(hn::Lt(hn::Set(kFloats, values[j]), own), one));
    best = hn::IfThenElse(hn::Le(below, hn::Set(kFloats, static_cast<float>(place))), hn::Max(best, own), best);
  }
  return hn::GetLane(hn::MaxOfLanes(kFloats, best));
}

size_t arg_max_kernel(const float* values, size_t size) {
  constexpr size_t kStride = 4 * kLanes;
  const auto top_of_stride = [&](size_t i) HWY_ATTR {
    return hn::Max(hn::Max(hn::LoadU(kFloats, values + i), hn::LoadU(kFloats, values + i + kLanes)),
                   hn::Max(hn::LoadU(kFloats, values + i + 2 * kLanes), hn::LoadU(kFloats, values + i + 3 * kLanes)));
  };
  const size_t strides = size - size % kStride;
  const size_t whole = size - size % kLanes;
  auto tops = hn::Set(kFloats, values[0]);
  for (size_t i = 0; i < strides; i += kStride) tops = hn::Max(tops, top_of_stride(i));
  for (size_t i = strides; i < whole; i += kLanes) tops = hn::Max(tops, hn::LoadU(kFloats, values + i));
  float top = hn::GetLane(hn::MaxOfLanes(kFloats, tops));
  for (size_t i = whole; i < size; ++i) top = std::max(top, values[i]);

  // Which vector holds it cannot be predicted, so the search has no branches: the least index of an equal value.
  constexpr hn::RebindToSigned<decltype(kFloats)> kIndices;
  const auto none = hn::Set(kIndices, static_cast<int>(whole));
  auto firsts = none;
  auto indices = hn::Iota(kIndices, 0);
  for (size_t i = 0; i < whole; i += kLanes, indices = hn::Add(indices, hn::Set(kIndices, kLanes))) {
    const auto equal = hn::RebindMask(kIndices, hn::Eq(hn::LoadU(kFloats, values + i), hn::Set(kFloats, top)));
    firsts = hn::Min(firsts, hn::IfThenElse(equal, indices, none));
  }
  size_t i = hn::GetLane(hn::MinOfLanes(kIndices, firsts));
  while (i + 1 < size && values[i] != top) ++i;
  return std::min(i, size - 1);
}

void exp_kernel(float* values, size_t size) {
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes)
    hn::StoreU(hn::Exp(kFloats, hn::LoadU(kFloats, values + i)), kFloats, values + i);
  for (; i < size; ++i) values[i] = std::exp(values[i]);
}

void log_kernel(float* values, size_t size) {
  size_t i = 0;
  for (; i + kLanes <= size; i += kLanes)
    hn::StoreU(hn::Log(kFloats, hn::LoadU(kFloats, values + i)), kFloats, values + i);
  for (; i < size; ++i) values[i] = std::log(values[i]);
}

}  // namespace fewread::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread {

HWY_EXPORT(dot_kernel);
HWY_EXPORT(add_scaled_kernel);
HWY_EXPORT(max_abs_kernel);
HWY_EXPORT(arg_max_kernel);
HWY_EXPORT(ranked_kernel);
HWY_EXPORT(exp_kernel);
HWY_EXPORT(log_kernel);

float dot(std::span<const float> a, std::span<const float> b) {
  return HWY_DYNAMIC_DISPATCH(dot_kernel)(a.data(), b.data(), a.size());
}

void add_scaled(std::span<float> sum, float factor, std::span<const float> term) {
  HWY_DYNAMIC_DISPATCH(add_scaled_kernel)(sum.data(), factor, term.data(), sum.size());
}

float max_abs(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(max_abs_kernel)(values.data(), values.size());
}

int arg_max(std::span<const float> values) {
  return static_cast<int>(HWY_DYNAMIC_DISPATCH(arg_max_kernel)(values.data(), values.size()));
}

float ranked(std::span<float> values, size_t place) {
  constexpr size_t kMostCounted = 96;  // counting takes time as the square
  if (values.size() <= kMostCounted) return HWY_DYNAMIC_DISPATCH(ranked_kernel)(values.data(), values.size(), place);
  std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(place));
  return values[place];
}

void exp_in_place(std::span<float> values) { HWY_DYNAMIC_DISPATCH(exp_kernel)(values.data(), values.size()); }

void log_in_place(std::span<float> values) { HWY_DYNAMIC_DISPATCH(log_kernel)(values.data(), values.size()); }

}  // namespace fewread
#endif
