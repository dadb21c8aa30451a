#include "decoders/bayes/kernels.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decoders/bayes/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Most of these are plain loops, which the compiler vectorises once for each of Highway's targets.
HWY_BEFORE_NAMESPACE();
namespace fewread::decoders::HWY_NAMESPACE {

constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest whole number in the low bits
constexpr std::array kExp{0.99992807F, 0.69326099F, 0.24261112F, 0.05517167F};  // 2^f, for f within a half of 0

/// exp(x) within 1e-4, for x held to -80 .. 60 so that sums neither overflow nor turn subnormal.
HWY_INLINE float bounded_exp(float x) {
  x = x > -80 ? x : -80;
  x = (x < 60 ? x : 60) * 1.44269504F;
  const float shifted = x + kRounder;
  const float f = x - (shifted - kRounder);
  const float power = kExp[0] + f * (kExp[1] + f * (kExp[2] + f * kExp[3]));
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

/// The cells from `first` on, a vector at a time while they last. Few lines have a cell that stands out, so only a
/// second pass finds which.
template <int kRails, bool kFindsLoudest, typename Tag>
HWY_INLINE void weigh_quiet_cells(Tag tag, const QuietLine& given, const Doubts& before, Doubts& after, size_t& first,
                                  QuietSums& sums, float& loudness) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr size_t kLanes = hn::MaxLanes(Tag{});
  constexpr hn::RebindToSigned<Tag> kWhole;
  constexpr float kLog2E = 1.44269504F;
  // Copies, which no store can change.
  const QuietLine line = given;
  const size_t size = line.correlations.size();
  if (first + kLanes > size) return;
  const size_t rails = kRails > 0 ? kRails : line.rails.size();
  const std::array<const float*, 3> in{before.faults.data(), before.variance.data(), before.power.data()};
  const std::array<float*, 3> out{after.faults.data(), after.variance.data(), after.power.data()};
  const auto all = [&](float value) HWY_ATTR { return hn::Set(tag, value); };
  auto any_sum = all(0), fault_sum = all(0), variance_sum = all(0), power_sum = all(0), excess = all(0);
  std::array<LoneRail, std::max(kRails, 1)> kept;
  std::copy_n(line.rails.begin(), kRails, kept.begin());
  size_t j = first;
#pragma GCC unroll 2
  for (; j + kLanes <= size; j += kLanes) {
    const auto c = hn::LoadU(tag, &line.correlations[j]);
    const auto g = hn::MulAdd(all(line.own), hn::LoadU(tag, line.drives + j),
                              hn::Mul(all(line.crossing), hn::LoadU(tag, line.precisions + j)));
    const auto linear = hn::Mul(c, all(kLog2E));
    const auto quadratic = hn::Mul(g, all(-0.5F * kLog2E));
    auto any = all(0), seen = all(0), squared = all(0);
#pragma GCC unroll 4
    for (size_t r = 0; r < rails; ++r) {
      const LoneRail& rail = kRails > 0 ? kept[r] : line.rails[r];
      const auto e = hn::MulAdd(all(rail.slope), hn::LoadU(tag, rail.plane + j), all(rail.offset));
      // As bounded_exp, in powers of two.
      const auto x = hn::Min(
          hn::Max(hn::MulAdd(e, hn::MulAdd(e, quadratic, linear), all(kLog2E * rail.log_prior)), all(-80)), all(80));
      const auto shifted = hn::Add(x, all(kRounder));
      const auto f = hn::Sub(x, hn::Sub(shifted, all(kRounder)));
      const auto power =
          hn::MulAdd(f, hn::MulAdd(f, hn::MulAdd(f, all(kExp[3]), all(kExp[2])), all(kExp[1])), all(kExp[0]));
      const auto weight =
          hn::BitCast(tag, hn::Add(hn::BitCast(kWhole, power), hn::ShiftLeft<23>(hn::BitCast(kWhole, shifted))));
      const auto square = hn::Mul(e, e);
      const auto counted = hn::IfThenElseZero(hn::Ge(square, all(line.visible * line.visible)), weight);
      any = hn::Add(any, weight);
      seen = hn::Add(seen, counted);
      squared = hn::MulAdd(counted, square, squared);
    }
    const auto mask = hn::LoadU(tag, line.mask + j);
    const auto score = hn::Mul(c, c);
    excess = hn::Max(excess, hn::Mul(mask, hn::Max(hn::NegMulAdd(all(line.loud_score), g, score),
                                                   hn::Sub(seen, all(line.loud_odds)))));
    if constexpr (kFindsLoudest) {
      const auto ratios = hn::Mul(mask, hn::Max(hn::Div(score, hn::MulAdd(all(line.loud_score), g, all(1e-20F))),
                                                hn::Div(seen, all(line.loud_odds))));
      const auto top = hn::MaxOfLanes(tag, ratios);
      if (hn::GetLane(top) > loudness) {
        loudness = hn::GetLane(top);
        sums.loudest = static_cast<int>(j + hn::FindKnownFirstTrue(tag, hn::Eq(ratios, top)));
      }
    }
    const auto scale = hn::Div(mask, hn::Add(any, all(1)));
    const auto p = hn::Mul(seen, scale);
    const auto rest = hn::Max(hn::Sub(all(1), p), all(0));
    const auto variance = hn::Mul(p, rest);
    const auto power = hn::Mul(hn::Mul(squared, scale), rest);
    hn::StoreU(hn::Add(hn::LoadU(tag, in[0] + j), p), tag, out[0] + j);
    hn::StoreU(hn::Add(hn::LoadU(tag, in[1] + j), variance), tag, out[1] + j);
    hn::StoreU(hn::Add(hn::LoadU(tag, in[2] + j), power), tag, out[2] + j);
    any_sum = hn::MulAdd(any, scale, any_sum);
    fault_sum = hn::Add(fault_sum, p);
    variance_sum = hn::Add(variance_sum, variance);
    power_sum = hn::Add(power_sum, power);
  }
  if constexpr (!kFindsLoudest) {
    if (!hn::AllTrue(tag, hn::Le(excess, all(0))))
      return weigh_quiet_cells<0, true>(tag, given, before, after, first, sums, loudness);
  }
  first = j;
  sums.any_faults += hn::GetLane(hn::SumOfLanes(tag, any_sum));
  sums.doubt.faults += hn::GetLane(hn::SumOfLanes(tag, fault_sum));
  sums.doubt.variance += hn::GetLane(hn::SumOfLanes(tag, variance_sum));
  sums.doubt.power += hn::GetLane(hn::SumOfLanes(tag, power_sum));
}

QuietSums quiet_kernel(const QuietLine& line, const Doubts& before, Doubts& after) {
  constexpr hwy::HWY_NAMESPACE::ScalableTag<float> kFloats;
  QuietSums sums;
  size_t first = 0;
  float loudness = 1;
  if (line.rails.size() == 2) weigh_quiet_cells<2, false>(kFloats, line, before, after, first, sums, loudness);
  weigh_quiet_cells<0, false>(kFloats, line, before, after, first, sums, loudness);
  weigh_quiet_cells<0, false>(hwy::HWY_NAMESPACE::CappedTag<float, 1>{}, line, before, after, first, sums, loudness);
  return sums;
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
HWY_EXPORT(quiet_kernel);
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

QuietSums weigh_quiet_line(const QuietLine& line, const Doubts& before, Doubts& after) {
  return HWY_DYNAMIC_DISPATCH(quiet_kernel)(line, before, after);
}

Doubt close_cells(CellOdds& cells, std::span<const float> mask, Doubts& crossing, double& any_faults) {
  return HWY_DYNAMIC_DISPATCH(close_kernel)(cells, mask.data(), crossing, any_faults);
}

}  // namespace fewread::decoders
#endif
