#include "decoders/bayes/kernels.hpp"

#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decoders/bayes/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// These are plain loops, which the compiler vectorises once for each of Highway's targets.
HWY_BEFORE_NAMESPACE();
namespace fewread::decoders::HWY_NAMESPACE {

/// exp(x) within 1e-4, for x held to -80 .. 60 so that sums neither overflow nor turn subnormal.
HWY_INLINE float bounded_exp(float x) {
  constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest whole number in the low bits
  x = x > -80 ? x : -80;
  x = (x < 60 ? x : 60) * 1.44269504F;
  const float shifted = x + kRounder;
  const float f = x - (shifted - kRounder);
  const float power = 0.99992807F + f * (0.69326099F + f * (0.24261112F + f * 0.05517167F));
  return __builtin_bit_cast(
      float, __builtin_bit_cast(std::uint32_t, power) + (__builtin_bit_cast(std::uint32_t, shifted) << 23));
}

float weigh_kernel(float* out, float base, const float* log_weights, const float* e, const Signal& signal) {
  const float* c = signal.correlations.data();
  const float* g = signal.strengths.data();
  const size_t size = signal.correlations.size();
  float top = -1e30F;
#pragma omp simd reduction(max : top)
  for (size_t j = 0; j < size; ++j) {
    const float value = base + log_weights[j] + e[j] * (c[j] - 0.5F * e[j] * g[j]);
    out[j] = value;
    top = value > top ? value : top;
  }
  return top;
}

float exponentials_kernel(float* sums, const float* logs, float shift, size_t size) {
  float total = 0;
#pragma omp simd reduction(+ : total)
  for (size_t j = 0; j < size; ++j) {
    const float value = bounded_exp(logs[j] + shift);
    sums[j] += value;
    total += value;
  }
  return total;
}

void odds_kernel(CellOdds& cells, const float* odds, const float* e, float visible) {
  float* any = cells.any.data();
  float* seen = cells.visible.data();
  float* squared = cells.squared.data();
  const size_t size = cells.any.size();
#pragma omp simd
  for (size_t j = 0; j < size; ++j) {
    const float weight = odds[j];
    const float counted = e[j] * e[j] >= visible * visible ? weight : 0;
    any[j] += weight;
    seen[j] += counted;
    squared[j] += counted * e[j] * e[j];
  }
}

void lone_odds_kernel(CellOdds& cells, float log_prior, float offset, float slope, const float* plane,
                      const Signal& signal, float visible) {
  float* any = cells.any.data();
  float* seen = cells.visible.data();
  float* squared = cells.squared.data();
  const float* c = signal.correlations.data();
  const float* g = signal.strengths.data();
  const size_t size = cells.any.size();
#pragma omp simd
  for (size_t j = 0; j < size; ++j) {
    const float e = offset + slope * plane[j];
    const float weight = bounded_exp(log_prior + e * (c[j] - 0.5F * e * g[j]));
    const float counted = e * e >= visible * visible ? weight : 0;
    any[j] += weight;
    seen[j] += counted;
    squared[j] += counted * e * e;
  }
}

Doubt close_kernel(CellOdds& cells, const float* mask, Doubts& crossing, double& any_faults) {
  float* any = cells.any.data();
  float* seen = cells.visible.data();
  const float* squared = cells.squared.data();
  float* faults = crossing.faults.data();
  float* variances = crossing.variance.data();
  float* powers = crossing.power.data();
  const size_t size = cells.any.size();
  float all = 0;
  float own_faults = 0;
  float own_variance = 0;
  float own_power = 0;
#pragma omp simd reduction(+ : all, own_faults, own_variance, own_power)
  for (size_t j = 0; j < size; ++j) {
    const float scale = mask[j] / (1 + any[j]);
    const float p = seen[j] * scale;
    const float rest = p < 1 ? 1 - p : 0;
    const float power = squared[j] * scale * rest;
    any[j] *= scale;
    seen[j] = p;
    faults[j] += p;
    variances[j] += p * rest;
    powers[j] += power;
    all += any[j];
    own_faults += p;
    own_variance += p * rest;
    own_power += power;
  }
  any_faults += all;
  return {own_faults, own_variance, own_power};
}

}  // namespace fewread::decoders::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread::decoders {

HWY_EXPORT(weigh_kernel);
HWY_EXPORT(exponentials_kernel);
HWY_EXPORT(odds_kernel);
HWY_EXPORT(lone_odds_kernel);
HWY_EXPORT(close_kernel);

void CellOdds::reset(size_t cells) {
  for (std::vector<float>* sums : {&any, &visible, &squared}) sums->assign(cells, 0);
}

float weigh_hypotheses(std::span<float> out, float base, std::span<const float> log_weights,
                       std::span<const float> deviations, const Signal& signal) {
  return HWY_DYNAMIC_DISPATCH(weigh_kernel)(out.data(), base, log_weights.data(), deviations.data(), signal);
}

float add_exponentials(std::span<float> sums, std::span<const float> logs, float shift) {
  return HWY_DYNAMIC_DISPATCH(exponentials_kernel)(sums.data(), logs.data(), shift, sums.size());
}

void add_odds(CellOdds& cells, std::span<const float> odds, std::span<const float> deviations, float visible) {
  HWY_DYNAMIC_DISPATCH(odds_kernel)(cells, odds.data(), deviations.data(), visible);
}

void add_lone_odds(CellOdds& cells, float log_prior, float offset, float slope, std::span<const float> plane,
                   const Signal& signal, float visible) {
  HWY_DYNAMIC_DISPATCH(lone_odds_kernel)(cells, log_prior, offset, slope, plane.data(), signal, visible);
}

Doubt close_cells(CellOdds& cells, std::span<const float> mask, Doubts& crossing, double& any_faults) {
  return HWY_DYNAMIC_DISPATCH(close_kernel)(cells, mask.data(), crossing, any_faults);
}

}  // namespace fewread::decoders
#endif
