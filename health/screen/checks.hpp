// The bodies of the screen's kernels. Each does the work of one index below its count, on a GPU or on the host, and
// hands what is wrong to `report`.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "core/host_device.hpp"

namespace fewread::health {

/// The most bad values that one check, or one step of a stream, lists. Any more are only counted.
inline constexpr int kMaxListed = 10000;

/// A wrong word of memory, or a wrong element of a product.
struct BadValue {
  std::uint64_t index;
  std::uint32_t word;  ///< as it was read
  std::uint32_t mask;  ///< the bits that differ from the pattern, or from run 0
  bool outside_bound;
};

/// The 32-bit word that belongs at each place of a memory.
struct WordPattern {
  std::uint32_t constant;
  bool hashed;

  /// MurmurHash3's finaliser is one to one, so no two words within 16 GiB are alike, and a wrong address shows.
  FEWREAD_HOST_DEVICE static std::uint32_t hash(std::uint32_t x) {
    x = (x ^ x >> 16) * 0x85EBCA6BU;
    x = (x ^ x >> 13) * 0xC2B2AE35U;
    return x ^ x >> 16;
  }
  /// What is hashed. Within an aligned block, at(first + i) hashes key(first) ^ i.
  FEWREAD_HOST_DEVICE static std::uint32_t key(std::uint64_t index) {
    return static_cast<std::uint32_t>(index) ^ (static_cast<std::uint32_t>(index >> 32) + 1) * 0x9E3779B9U;
  }
  FEWREAD_HOST_DEVICE std::uint32_t at(std::uint64_t index) const {
    return hashed ? hash(key(index)) ^ constant : constant;
  }
};

/// The words that a GPU's thread moves in one access.
struct alignas(16) Quad {
  std::uint32_t words[4];
};

struct WritePattern {
  Quad* memory;
  std::uint64_t count;
  WordPattern pattern;

  template <typename Report>
  FEWREAD_HOST_DEVICE void operator()(std::uint64_t index, const Report& /*report*/) const {
    const std::uint64_t first = 4 * index;
    memory[index] = {{pattern.at(first), pattern.at(first + 1), pattern.at(first + 2), pattern.at(first + 3)}};
  }
};

struct ReadPattern {
  const Quad* memory;
  std::uint64_t count;
  WordPattern pattern;

  template <typename Report>
  FEWREAD_HOST_DEVICE void operator()(std::uint64_t index, const Report& report) const {
    const Quad quad = memory[index];
    FEWREAD_UNROLL
    for (int i = 0; i < 4; ++i) {
      const std::uint32_t mask = quad.words[i] ^ pattern.at(4 * index + i);
      if (mask != 0) report(BadValue{4 * index + i, quad.words[i], mask, false});
    }
  }
};

/// The type of a product's operands. Results have the same type, except that int8 gives int32.
enum class NumberType : std::uint8_t { Fp32, Fp16, Bf16, Int8 };

FEWREAD_HOST_DEVICE int result_bytes(NumberType type) {
  return type == NumberType::Fp16 || type == NumberType::Bf16 ? 2 : 4;
}

FEWREAD_HOST_DEVICE double result_value(NumberType type, std::uint32_t word) {
  if (type == NumberType::Int8) return static_cast<std::int32_t>(word);
  if (type == NumberType::Bf16) word <<= 16;
  // fp16's fields, moved to fp32's places, give the value times 2^-112. Its Inf and NaN need fp32's last exponent.
  const bool half = type == NumberType::Fp16;
  if (half) word = (word & 0x8000) << 16 | (word & 0x7FFF) << 13 | ((word & 0x7C00) == 0x7C00 ? 0x7F800000 : 0);
  float value = 0;
  memcpy(&value, &word, sizeof value);
  return half ? value * 0x1p112 : value;
}

/// Holds each element of a product against the float64 reference, and against run 0.
struct CheckProduct {
  const void* result;
  const void* first_result;
  const double* reference;
  const double* tolerance;
  std::uint64_t count;
  NumberType type;

  FEWREAD_HOST_DEVICE std::uint32_t word_at(const void* values, std::uint64_t index) const {
    return result_bytes(type) == 2 ? static_cast<const std::uint16_t*>(values)[index]
                                   : static_cast<const std::uint32_t*>(values)[index];
  }

  template <typename Report>
  FEWREAD_HOST_DEVICE void operator()(std::uint64_t index, const Report& report) const {
    const std::uint32_t word = word_at(result, index);
    const std::uint32_t mask = word ^ word_at(first_result, index);
    const bool inside = fabs(result_value(type, word) - reference[index]) <= tolerance[index];  // false for NaN
    if (mask != 0 || !inside) report(BadValue{index, word, mask, !inside});
  }
};

}  // namespace fewread::health
