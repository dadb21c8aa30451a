// The arithmetic of NVIDIA's tensor cores, bit for bit, after Khattak and Mikaitis (arXiv:2512.07004).
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "health/tensor_cores/float_format.hpp"

namespace fewread::health {

/// Widened: fp8 runs on the fp16 unit, as mma.sync does from Hopper on.
enum class MmaPath : std::uint8_t { Direct, Widened };

/// One block forms N exact products, cuts them and c toward zero at 2^(E - F), where E is the largest exponent among
/// them, adds them exactly and rounds once to P fraction bits. Each block's result is the c of the next.
struct TensorCore {
  /// Within these limits a block's sum is exact in a double.
  static constexpr int kMaxBlock = 1024;
  static constexpr int kMaxAlignedBits = 40;
  static constexpr int kLowestExponent = -400;  ///< below that of any product

  FloatFormat input = kFp16;           ///< of a and b
  FloatFormat output = kFp32;          ///< of c and d: fp32 or fp16
  int block = 16;                      ///< N
  int aligned_bits = 25;               ///< F
  int min_exponent = kLowestExponent;  ///< E is raised to this
  int result_bits = 23;                ///< P
  RoundingRule rounding = RoundingRule::TowardZero;
  MmaPath path = MmaPath::Direct;

  /// Refuses parameters that are out of range or do not fit together.
  void check() const;

  /// The format whose least exponent the operands keep.
  FloatFormat operand_format() const { return path == MmaPath::Widened ? kFp16 : input; }
  /// The products that one instruction takes. Longer sums are padded with zeros to a multiple of it.
  int group() const { return path == MmaPath::Widened ? 2 * block : block; }
  /// Which product of a group comes at a position: the widened path takes k mod 4 in {0, 1} first, then the others.
  int product_at(int position) const;

  /// d = c + sum of a_k b_k, on words. This is the plain form, in integers.
  std::uint32_t dot(std::span<const std::uint32_t> a, std::span<const std::uint32_t> b, std::uint32_t c) const;

  /// g such that |d - exact| <= g (|c| + sum of |a_k| |b_k|) over `depth` products, where a subnormal operand counts as
  /// the least normal number. It holds where no sum overflows, is subnormal or has its exponent raised.
  double error_growth(int depth) const;
};

std::vector<std::string> tensor_core_gpus();

/// A GPU's unit. Refuses an unknown GPU, and formats or a path that it does not have. The name's case is ignored.
TensorCore tensor_core(std::string_view gpu, const FloatFormat& input, const FloatFormat& output = kFp32,
                       MmaPath path = MmaPath::Direct);

/// A unit with the rounding that NVIDIA's have for this output, and no least exponent.
TensorCore custom_tensor_core(const FloatFormat& input, const FloatFormat& output, int block, int aligned_bits);

struct MmaSettings {
  double alpha = 1;
  double beta = 1;
  int threads = 1;  ///< 0: one for each core
};

/// D = alpha A B + beta C, where an empty C is zero. First alpha A and B are converted to the input format and beta C
/// to the output format. Every element then equals TensorCore::dot. Refuses shapes that do not fit.
Matrix multiply_add(const TensorCore& core, const Matrix& a, const Matrix& b, const Matrix& c = {},
                    const MmaSettings& settings = {});

}  // namespace fewread::health
