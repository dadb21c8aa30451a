// The matrix form of a tensor core, one output to a lane. In doubles, products, cuts and a block's sum are all exact,
// and Inf and NaN need no cases of their own. Where the operands allow, the products are formed in floats instead and
// added in 32-bit integers, which is as exact and has twice the lanes.
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "health/parallel.hpp"
#include "health/tensor_cores/tensor_core.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "health/tensor_cores/tensor_core_matrix.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fewread::health::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> kDoubles;
constexpr hn::RebindToUnsigned<decltype(kDoubles)> kWords;
constexpr size_t kDoubleLanes = hn::MaxLanes(kDoubles);
using Doubles = hn::Vec<decltype(kDoubles)>;

/// A strip of outputs is four vectors, which are worked on together to hide their latency.
template <typename T>
constexpr size_t kStrip = 4 * hn::MaxLanes(hn::CappedTag<T, 64 / sizeof(T)>());

/// Floats serve for operands within 2^-40 .. 2^40. Products and their scales are then normal floats, and the sum of two
/// exponents in a byte shows whether one was a zero's.
constexpr int kFloatRange = 40;

/// This many rows of A meet each block of B while it is in the first cache.
constexpr int kRowsAtOnce = 4;

template <typename T>
HWY_INLINE Doubles load_doubles(const T* from) {
  if constexpr (std::is_same_v<T, double>) {
    return hn::LoadU(kDoubles, from);
  } else {
    return hn::PromoteTo(kDoubles, hn::LoadU(hn::Rebind<T, decltype(kDoubles)>(), from));
  }
}

HWY_INLINE void store_doubles(Doubles x, double* to) { hn::StoreU(x, kDoubles, to); }
HWY_INLINE void store_doubles(Doubles x, float* to) {
  const hn::Rebind<float, decltype(kDoubles)> floats;
  hn::StoreU(hn::DemoteTo(floats, hn::Min(x, hn::Set(kDoubles, 0x1p127))), floats, to);
}

/// 2^floor(log2 |x|), which is 0 for zero. For Inf and NaN it is a large number that changes neither.
HWY_INLINE Doubles binade(Doubles x) {
  const auto bits = hn::And(hn::BitCast(kWords, x), hn::Set(kWords, 0x7FFULL << 52));
  return hn::Min(hn::BitCast(kDoubles, bits), hn::Set(kDoubles, 0x1p400));
}

/// The power of two that a term is aligned by. A zero takes no part.
HWY_INLINE Doubles power_of(Doubles x, double least) {
  return hn::IfThenZeroElse(hn::Eq(x, hn::Zero(kDoubles)), hn::Max(binade(x), hn::Set(kDoubles, least)));
}

HWY_INLINE Doubles reciprocal(Doubles power) {
  return hn::BitCast(kDoubles, hn::Sub(hn::Set(kWords, 0x7FEULL << 52), hn::BitCast(kWords, power)));
}

/// The constants of FloatFormat::round.
struct Rounder {
  Rounder(const FloatFormat& format, int bits, RoundingRule rule)
      : least_normal(power_of_two(format.min_exponent())),
        last_place(power_of_two(-bits)),
        largest(format.largest()),
        overflow(format.has_infinity ? INFINITY : NAN),
        kept_bits(~0ULL << (52 - bits)),
        rounding(rule) {}

  double least_normal, last_place, largest, overflow;
  uint64_t kept_bits;  ///< of a double, where the result is normal
  RoundingRule rounding;
};

HWY_INLINE Doubles round_with(const Rounder& to, Doubles x) {
  const Doubles step =
      hn::Mul(hn::Max(binade(x), hn::Set(kDoubles, to.least_normal)), hn::Set(kDoubles, to.last_place));
  const Doubles steps = hn::Mul(hn::Abs(x), reciprocal(step));
  const Doubles size = hn::Mul(to.rounding == RoundingRule::TowardZero ? hn::Trunc(steps) : hn::Round(steps), step);
  const auto overflows = hn::Gt(size, hn::Set(kDoubles, to.largest));
  return hn::CopySign(hn::IfThenElse(overflows, hn::Set(kDoubles, to.overflow), size), x);
}

/// The powers that operands are aligned by are packed as doubles beside doubles, and as exponents of a byte beside
/// floats. A zero's exponent is -127.
HWY_INLINE void store_powers(Doubles powers, double* line, size_t at) { store_doubles(powers, line + at); }
HWY_INLINE void store_powers(Doubles powers, float* line, size_t at) {
  const hn::Rebind<int32_t, decltype(kDoubles)> integers;
  const hn::Rebind<int8_t, decltype(kDoubles)> bytes;
  const auto bits = hn::BitCast(integers, hn::DemoteTo(hn::Rebind<float, decltype(kDoubles)>(), powers));
  const auto exponents = hn::Sub(hn::ShiftRight<23>(bits), hn::Set(integers, 127));
  hn::StoreU(hn::DemoteTo(bytes, exponents), bytes, reinterpret_cast<int8_t*>(line) + at);
}

/// tops[j] = the largest a[k] b[k][j], over the packed powers of a block's products.
HWY_INLINE void find_tops(size_t first, size_t products, const double* a, const double* b, double* tops) {
  Doubles top[4] = {hn::Zero(kDoubles), hn::Zero(kDoubles), hn::Zero(kDoubles), hn::Zero(kDoubles)};
  for (size_t k = first; k < first + products; ++k) {
#pragma GCC unroll 4
    for (size_t v = 0; v < 4; ++v)
      top[v] = hn::Max(top[v], hn::Mul(hn::Set(kDoubles, a[k]), load_doubles(b + (4 * k + v) * kDoubleLanes)));
  }
#pragma GCC unroll 4
  for (size_t v = 0; v < 4; ++v) store_doubles(top[v], tops + v * kDoubleLanes);
}

HWY_INLINE void find_tops(size_t first, size_t products, const float* a, const float* b, float* tops) {
  const hn::CappedTag<int8_t, kStrip<float>> bytes;
  const auto* of_a = reinterpret_cast<const int8_t*>(a);
  const auto* of_b = reinterpret_cast<const int8_t*>(b);
  alignas(64) int8_t exponents[kStrip<float>];
  for (size_t j = 0; j < kStrip<float>; j += hn::Lanes(bytes)) {
    const auto none = hn::Set(bytes, -127);
    auto top = none;
#pragma GCC unroll 4
    for (size_t k = first; k < first + products; ++k)
      top = hn::Max(top, hn::SaturatedAdd(hn::Set(bytes, of_a[k]), hn::LoadU(bytes, of_b + k * kStrip<float> + j)));
    hn::StoreU(hn::IfThenElse(hn::Lt(top, hn::Set(bytes, -2 * kFloatRange)), none, top), bytes, exponents + j);
  }
  const hn::CappedTag<int32_t, kStrip<float> / 4> integers;
  const hn::RebindToFloat<decltype(integers)> floats;
  for (size_t j = 0; j < kStrip<float>; j += hn::Lanes(integers)) {
    const auto top = hn::PromoteTo(integers, hn::LoadU(hn::Rebind<int8_t, decltype(integers)>(), exponents + j));
    hn::StoreU(hn::BitCast(floats, hn::ShiftLeft<23>(hn::Add(top, hn::Set(integers, 127)))), floats, tops + j);
  }
}

/// sums[j] = the sum of trunc(a[k] b[k][j] scales[j]). A sum of zeros is +0.
HWY_INLINE void add_cut_products(size_t products, const double* a, const double* b, const double* scales,
                                 double* sums) {
  Doubles sum[4] = {hn::Zero(kDoubles), hn::Zero(kDoubles), hn::Zero(kDoubles), hn::Zero(kDoubles)};
  for (size_t k = 0; k < products; ++k, b += kStrip<double>) {
#pragma GCC unroll 4
    for (size_t v = 0; v < 4; ++v) {
      const Doubles product = hn::Mul(hn::Set(kDoubles, a[k]), load_doubles(b + v * kDoubleLanes));
      sum[v] = hn::Add(sum[v], hn::Trunc(hn::Mul(product, load_doubles(scales + v * kDoubleLanes))));
    }
  }
#pragma GCC unroll 4
  for (size_t v = 0; v < 4; ++v) store_doubles(sum[v], sums + v * kDoubleLanes);
}

/// This uses the compiler's vectors, since Highway's conversion spends three more instructions on overflow.
HWY_INLINE void add_cut_products(size_t products, const float* a, const float* b, const float* scales, int32_t* sums) {
  using Floats [[gnu::vector_size(kStrip<float>), gnu::may_alias]] = float;  // a quarter of a strip, in bytes
  using Integers [[gnu::vector_size(kStrip<float>)]] = int32_t;
  Integers sum[4] = {};
#pragma GCC unroll 4
  for (size_t k = 0; k < products; ++k, b += kStrip<float>) {
#pragma GCC unroll 4
    for (size_t v = 0; v < 4; ++v) {
      const Floats product = a[k] * reinterpret_cast<const Floats*>(b)[v];
      sum[v] += __builtin_convertvector(product * reinterpret_cast<const Floats*>(scales)[v], Integers);
    }
  }
#pragma GCC unroll 4
  for (size_t v = 0; v < 4; ++v) std::memcpy(sums + v * kStrip<float> / 4, &sum[v], sizeof(Integers));
}

struct Block {
  size_t products;
  size_t depth;      ///< of a packed line, whose powers follow its values
  double least_top;  ///< 2^Emin
  double unit;       ///< 2^-F
  Rounder result;
};

/// The block from product `first` on, for a strip of outputs, from c to d in place.
template <typename T>
HWY_INLINE void add_block(const Block block, size_t first, const T* a, const T* b, double* d) {
  alignas(64) T tops[kStrip<T>];
  alignas(64) T scales[kStrip<T>];
  alignas(64) double units[kStrip<T>];
  alignas(64) std::conditional_t<std::is_same_v<T, float>, int32_t, double> sums[kStrip<T>];
  find_tops(first, block.products, a + block.depth, b + block.depth * kStrip<T>, tops);
  for (size_t j = 0; j < kStrip<T>; j += kDoubleLanes) {
    const Doubles top = hn::Max(load_doubles(tops + j), hn::Set(kDoubles, block.least_top));
    const Doubles unit = hn::Mul(hn::Max(top, power_of(load_doubles(d + j), 0x1p-126)), hn::Set(kDoubles, block.unit));
    store_doubles(unit, units + j);
    store_doubles(reciprocal(unit), scales + j);
  }
  add_cut_products(block.products, a + first, b + first * kStrip<T>, scales, sums);
  // A normal result is rounded toward zero by dropping bits. A strip with any other is rounded again, in full.
  const Rounder& to = block.result;
  const Doubles kept = hn::BitCast(kDoubles, hn::Set(kWords, to.kept_bits));
  alignas(64) double exact[kStrip<T>];
  auto normal = hn::Eq(hn::Zero(kDoubles), hn::Zero(kDoubles));
  for (size_t j = 0; j < kStrip<T>; j += kDoubleLanes) {
    const Doubles unit = load_doubles(units + j);
    const Doubles steps = hn::Add(hn::Trunc(hn::Mul(load_doubles(d + j), reciprocal(unit))), load_doubles(sums + j));
    const Doubles sum = hn::Mul(steps, unit);
    store_doubles(sum, exact + j);
    store_doubles(hn::And(sum, kept), d + j);
    normal = hn::And(normal, hn::And(hn::Ge(hn::Abs(sum), hn::Set(kDoubles, to.least_normal)),
                                     hn::Le(hn::Abs(sum), hn::Set(kDoubles, to.largest))));
  }
  if (to.rounding == RoundingRule::TowardZero && hn::AllTrue(kDoubles, normal)) return;
  for (size_t j = 0; j < kStrip<T>; j += kDoubleLanes) store_doubles(round_with(to, load_doubles(exact + j)), d + j);
}

/// Converts `count` operands, a multiple of the lanes, and stores their values and then their powers.
template <typename T>
void convert_operands(const TensorCore& core, const double* given, size_t count, T* packed) {
  const Rounder to_input(core.input, core.input.fraction_bits, core.input.conversion);
  const double least = power_of_two(core.operand_format().min_exponent());
  for (size_t i = 0; i < count; i += kDoubleLanes) {
    const Doubles value = round_with(to_input, load_doubles(given + i));
    store_doubles(value, packed + i);
    store_powers(power_of(value, least), packed + count, i);
  }
}

/// Converts a strip of outputs in each of `rows` rows, and adds those rows' products to them.
template <typename T>
void multiply_strips(const TensorCore& core, const Block& block, size_t used_depth, size_t rows, const T* a, const T* b,
                     double* outputs) {
  const Rounder ordinary(core.output, core.output.fraction_bits, RoundingRule::NearestEven);
  for (size_t j = 0; j < rows * kStrip<T>; j += kDoubleLanes)
    store_doubles(round_with(ordinary, load_doubles(outputs + j)), outputs + j);
  for (size_t k = 0; k < used_depth; k += core.group()) {
    for (size_t i = 0; i < rows; ++i) {
      const T* row = a + 2 * block.depth * i;
      double* d = outputs + i * kStrip<T>;
      if (core.path == MmaPath::Direct) {
        add_block(block, k, row, b, d);
        continue;
      }
      double sums[kStrip<T>] = {};
      for (const size_t half : {k, k + block.products}) add_block(block, half, row, b, sums);
      for (size_t j = 0; j < kStrip<T>; j += kDoubleLanes) {
        store_doubles(round_with(ordinary, hn::Add(load_doubles(d + j), load_doubles(sums + j))), d + j);
      }
    }
  }
}

template <typename T>
void multiply_as(const TensorCore& core, const Matrix& a, const Matrix& b, const MmaSettings& settings, Matrix& d) {
  constexpr size_t kWidth = kStrip<T>;
  const size_t group = core.group();
  const size_t depth = hwy::RoundUpTo(hwy::RoundUpTo(a.cols(), group), kDoubleLanes);
  std::vector<size_t> places(a.cols());  // of each k in a packed line
  for (size_t position = 0; position < hwy::RoundUpTo(a.cols(), group); ++position) {
    const size_t k = position / group * group + core.product_at(static_cast<int>(position % group));
    if (k < places.size()) places[k] = position;
  }
  const auto allocate = [](size_t count) {
    auto memory = hwy::AllocateAligned<T>(count + 1);
    return memory ? std::move(memory) : throw std::bad_alloc();
  };

  const auto rows = allocate(2 * depth * a.rows());
  run_shares(a.rows(), settings.threads, [&](int i) {
    std::vector<double> given(depth);
    for (int k = 0; k < a.cols(); ++k) given[places[k]] = settings.alpha * a(i, k);
    convert_operands(core, given.data(), depth, rows.get() + 2 * depth * i);
  });

  const Block block{static_cast<size_t>(core.block), depth, power_of_two(core.min_exponent),
                    power_of_two(-core.aligned_bits), Rounder(core.output, core.result_bits, core.rounding)};
  const std::int64_t bands = hwy::DivCeil(a.rows(), 512);
  run_shares(hwy::DivCeil(b.cols(), int{kWidth}) * bands, settings.threads, [&](std::int64_t task) {
    const size_t first = task / bands * kWidth;
    const size_t cols = std::min(kWidth, b.cols() - first);
    std::vector<double> given(depth * kWidth);
    for (int k = 0; k < b.rows(); ++k) std::copy_n(&b.row(k)[first], cols, &given[places[k] * kWidth]);
    const auto strip = allocate(2 * given.size());
    convert_operands(core, given.data(), given.size(), strip.get());
    for (auto top = static_cast<int>(task % bands * kRowsAtOnce); top < a.rows();
         top += static_cast<int>(bands * kRowsAtOnce)) {
      const int count = std::min(kRowsAtOnce, a.rows() - top);
      alignas(64) double outputs[kRowsAtOnce * kWidth] = {};
      for (int i = 0; i < count; ++i) {
        for (size_t j = 0; j < cols; ++j) outputs[i * kWidth + j] = settings.beta * d.row(top + i)[first + j];
      }
      multiply_strips(core, block, a.cols(), count, rows.get() + 2 * depth * top, strip.get(), outputs);
      for (int i = 0; i < count; ++i) std::copy_n(outputs + i * kWidth, cols, &d.row(top + i)[first]);
    }
  });
}

/// `d` holds C at first.
void mma_kernel(const TensorCore& core, const Matrix& a, const Matrix& b, const MmaSettings& settings, bool in_floats,
                Matrix& d) {
  in_floats ? multiply_as<float>(core, a, b, settings, d) : multiply_as<double>(core, a, b, settings, d);
}

}  // namespace fewread::health::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fewread::health {

HWY_EXPORT(mma_kernel);

namespace {

/// Whether each converted operand is 0 or within kFloatRange.
bool suits_floats(const FloatFormat& format, const Matrix& operands, double scale) {
  constexpr int kRange = HWY_STATIC_DISPATCH(kFloatRange);
  const double low = format.min_exponent() < -kRange ? power_of_two(-kRange) : 0;
  const double high = std::min(power_of_two(kRange), format.largest());
  return std::ranges::all_of(operands.values(), [&](float operand) {
    const double size = std::abs(scale * operand);
    return size <= high && (size >= low || size == 0);
  });
}

}  // namespace

Matrix multiply_add(const TensorCore& core, const Matrix& a, const Matrix& b, const Matrix& c,
                    const MmaSettings& settings) {
  core.check();
  if (a.cols() != b.rows()) {
    refuse("A has {} columns, but B has {} rows. Give matrices of M x K and K x N.", a.cols(), b.rows());
  }
  if (!c.empty() && c.shape() != Shape{a.rows(), b.cols()}) {
    refuse("C is {} x {}, but A B is {} x {}. Give a C of that shape.", c.rows(), c.cols(), a.rows(), b.cols());
  }
  const bool sums_fit = core.block * power_of_two(core.aligned_bits + 2) <= 0x1p31;  // a cut product is below 2^(F + 2)
  const bool in_floats = sums_fit && suits_floats(core.input, a, settings.alpha) && suits_floats(core.input, b, 1);
  Matrix d = c.empty() ? Matrix(a.rows(), b.cols()) : c;
  HWY_DYNAMIC_DISPATCH(mma_kernel)
  (core, a, b, {settings.alpha, c.empty() ? 0 : settings.beta, settings.threads}, in_floats, d);
  return d;
}

}  // namespace fewread::health
#endif
