#include "decoders/line_kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "decoders/line_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fewread::decoders::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <int kVectors, typename Tag>
HWY_INLINE void combine_block(Tag tag, float* sums, const float* rows, const float* factors, size_t row_stride,
                              Shape of_factors) {
  constexpr size_t kLanes = hn::MaxLanes(Tag{});
  hn::Vec<Tag> block[kVectors];
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) block[v] = hn::LoadU(tag, sums + v * kLanes);
  for (int p = 0; p < of_factors.rows; ++p, rows += row_stride, factors += of_factors.cols) {
    const auto factor = hn::Set(tag, *factors);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) block[v] = hn::MulAdd(factor, hn::LoadU(tag, rows + v * kLanes), block[v]);
  }
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) hn::StoreU(block[v], tag, sums + v * kLanes);
}

void add_combination_kernel(std::span<float> sums, const Matrix& rows, const Matrix& factors, int column) {
  constexpr hn::ScalableTag<float> kFloats;
  constexpr size_t kLanes = hn::MaxLanes(kFloats);
  const float* first = rows.values().data();
  const float* factor = factors.values().data() + column;
  size_t j = 0;
  for (; j + 8 * kLanes <= sums.size(); j += 8 * kLanes)
    combine_block<8>(kFloats, &sums[j], first + j, factor, rows.cols(), factors.shape());
  for (; j + kLanes <= sums.size(); j += kLanes)
    combine_block<1>(kFloats, &sums[j], first + j, factor, rows.cols(), factors.shape());
  for (; j < sums.size(); ++j)
    combine_block<1>(hn::CappedTag<float, 1>{}, &sums[j], first + j, factor, rows.cols(), factors.shape());
}

/// Fills the columns of `block` from `first.col` on, kVectors vectors at a time while they last. Its rows are the lines
/// from `first.row` on. The sums run in the order of add_combination, so the two agree to the bit.
template <int kLines, int kVectors, typename Tag>
HWY_INLINE void correlate_cells(Tag tag, const Evidence& evidence, Direction d, Both<bool> counted, Cell& first,
                                Matrix& block) {
  constexpr int kLanes = hn::MaxLanes(Tag{});
  for (; first.col + kVectors * kLanes <= block.cols(); first.col += kVectors * kLanes) {
    hn::Vec<Tag> sums[kLines * kVectors];
#pragma GCC unroll 16
    for (auto& sum : sums) sum = hn::Zero(tag);
    const auto add = [&](const Matrix& rows, const Matrix& factors) HWY_ATTR {
      for (int p = 0; p < rows.rows(); ++p) {
        const float* row = rows.row(p).data() + first.col;
        const float* factor = factors.row(p).data() + first.row;
#pragma GCC unroll 16
        for (int s = 0; s < kLines * kVectors; ++s)
          sums[s] = hn::MulAdd(hn::Set(tag, factor[s % kLines]), hn::LoadU(tag, row + s / kLines * kLanes), sums[s]);
      }
    };
    if (counted[d]) add(evidence.probes[d], evidence.residuals[d]);
    if (counted[opposite(d)]) add(evidence.residuals[opposite(d)], evidence.probes[opposite(d)]);
#pragma GCC unroll 16
    for (int s = 0; s < kLines * kVectors; ++s)
      hn::StoreU(sums[s], tag, &block(s % kLines, first.col + s / kLines * kLanes));
  }
}

template <int kLines>
HWY_INLINE void correlate_lines(const Evidence& evidence, Line line, Both<bool> counted, Matrix& block) {
  constexpr hn::ScalableTag<float> kFloats;
  constexpr int kVectors = hn::MaxLanes(kFloats) == 16 ? 4 : 2;  // what the registers hold
  Cell first{line.index, 0};
  correlate_cells<kLines, kVectors>(kFloats, evidence, line.sensed, counted, first, block);
  correlate_cells<kLines, 1>(kFloats, evidence, line.sensed, counted, first, block);
  correlate_cells<kLines, 1>(hn::CappedTag<float, 1>{}, evidence, line.sensed, counted, first, block);
}

void correlate_kernel(const Evidence& evidence, Line line, Both<bool> counted, Matrix& block) {
  if (block.rows() == 1) return correlate_lines<1>(evidence, line, counted, block);
  correlate_lines<LineCorrelations::kLines>(evidence, line, counted, block);
}

/// Scores the cells from `first` on, kVectors vectors at a time while they last, and keeps the first of the best.
template <int kVectors, typename Tag>
HWY_INLINE void score_cells(Tag tag, const Evidence& evidence, Line line, int& first, BestInput& best) {
  constexpr int kLanes = hn::MaxLanes(Tag{});
  constexpr hn::RebindToSigned<Tag> kIndices;
  const Direction d = line.sensed;
  const int inputs = evidence.shape.inputs(d);
  if (first + kVectors * kLanes > inputs) return;
  const auto extra = hn::Set(tag, evidence.drive[opposite(d)][line.index] + 1e-20F);
  auto tops = hn::Set(tag, -1);
  auto places = hn::Zero(kIndices);
  for (; first + kVectors * kLanes <= inputs; first += kVectors * kLanes) {
    hn::Vec<Tag> sums[kVectors];
#pragma GCC unroll 8
    for (auto& sum : sums) sum = hn::Zero(tag);
    const auto add = [&](const Matrix& rows, const Matrix& factors) HWY_ATTR {
      for (int p = 0; p < rows.rows(); ++p) {
        const auto factor = hn::Set(tag, factors(p, line.index));
        const float* row = rows.row(p).data() + first;
#pragma GCC unroll 8
        for (int v = 0; v < kVectors; ++v) sums[v] = hn::MulAdd(factor, hn::LoadU(tag, row + v * kLanes), sums[v]);
      }
    };
    add(evidence.probes[d], evidence.residuals[d]);
    add(evidence.residuals[opposite(d)], evidence.probes[opposite(d)]);
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      const int start = first + v * kLanes;
      const auto scores = hn::Div(hn::Mul(sums[v], sums[v]), hn::Add(hn::LoadU(tag, &evidence.drive[d][start]), extra));
      places = hn::IfThenElse(hn::RebindMask(kIndices, hn::Gt(scores, tops)), hn::Set(kIndices, start), places);
      tops = hn::Max(tops, scores);
    }
  }
  const auto top = hn::MaxOfLanes(tag, tops);
  if (!(hn::GetLane(top) > best.score)) return;
  places = hn::IfThenElse(hn::RebindMask(kIndices, hn::Eq(tops, top)), hn::Add(places, hn::Iota(kIndices, 0)),
                          hn::Set(kIndices, inputs - 1));
  best = {hn::GetLane(hn::MinOfLanes(kIndices, places)), hn::GetLane(top)};
}

BestInput best_input_kernel(const Evidence& evidence, Line line) {
  BestInput best;
  int first = 0;
  score_cells<8>(hn::ScalableTag<float>{}, evidence, line, first, best);
  score_cells<1>(hn::ScalableTag<float>{}, evidence, line, first, best);
  score_cells<1>(hn::CappedTag<float, 1>{}, evidence, line, first, best);
  return best;
}

void square_and_divide_kernel(float* HWY_RESTRICT values, const float* HWY_RESTRICT strengths, float extra,
                              size_t size) {
  extra += 1e-20F;
  for (size_t j = 0; j < size; ++j) values[j] = values[j] * values[j] / (strengths[j] + extra);
}

std::pair<float, float> extremes_kernel(const float* values, size_t size) {
  float least = values[0];
  float most = values[0];
#pragma omp simd reduction(min : least) reduction(max : most)
  for (size_t n = 0; n < size; ++n) {
    least = values[n] < least ? values[n] : least;
    most = values[n] > most ? values[n] : most;
  }
  return {least, most};
}

int count_equal_kernel(const float* values, size_t size, float value) {
  int count = 0;
#pragma omp simd reduction(+ : count)
  for (size_t n = 0; n < size; ++n) count += values[n] == value ? 1 : 0;
  return count;
}

void add_products_kernel(float* HWY_RESTRICT sums, float factor, const float* a, const float* b, size_t size) {
#pragma omp simd
  for (size_t j = 0; j < size; ++j) sums[j] += factor * a[j] * b[j];
}

}  // namespace fewread::decoders::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread::decoders {

HWY_EXPORT(add_combination_kernel);
HWY_EXPORT(correlate_kernel);
HWY_EXPORT(best_input_kernel);
HWY_EXPORT(square_and_divide_kernel);
HWY_EXPORT(extremes_kernel);
HWY_EXPORT(count_equal_kernel);
HWY_EXPORT(add_products_kernel);

std::pair<float, float> extremes(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(extremes_kernel)(values.data(), values.size());
}

int count_equal(std::span<const float> values, float value) {
  return HWY_DYNAMIC_DISPATCH(count_equal_kernel)(values.data(), values.size(), value);
}

void add_products(std::span<float> sums, float factor, std::span<const float> a, std::span<const float> b) {
  HWY_DYNAMIC_DISPATCH(add_products_kernel)(sums.data(), factor, a.data(), b.data(), sums.size());
}

void add_combination(std::span<float> sums, const Matrix& rows, const Matrix& factors, int column) {
  if (factors.rows() > 0) HWY_DYNAMIC_DISPATCH(add_combination_kernel)(sums, rows, factors, column);
}

LineCorrelations::LineCorrelations(const Evidence& evidence, Direction sensed, Both<bool> counted)
    : evidence_(evidence),
      sensed_(sensed),
      counted_(counted),
      block_(evidence.shape.outputs(sensed) < kLines ? 1 : kLines, evidence.shape.inputs(sensed)),
      first_(-kLines) {}

std::span<const float> LineCorrelations::of(int line) {
  if (line < first_ || line >= first_ + block_.rows()) {
    first_ = std::min(line, evidence_.shape.outputs(sensed_) - block_.rows());
    HWY_DYNAMIC_DISPATCH(correlate_kernel)(evidence_, {sensed_, first_}, counted_, block_);
  }
  return block_.row(line - first_);
}

BestInput best_input(const Evidence& evidence, Line line) {
  return HWY_DYNAMIC_DISPATCH(best_input_kernel)(evidence, line);
}

void square_and_divide(std::span<float> values, std::span<const float> strengths, float extra) {
  HWY_DYNAMIC_DISPATCH(square_and_divide_kernel)(values.data(), strengths.data(), extra, values.size());
}

}  // namespace fewread::decoders
#endif
