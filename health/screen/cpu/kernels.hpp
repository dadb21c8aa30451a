// The screen's hot loops on a CPU.
#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"
#include "health/screen/device.hpp"

namespace fewread::health {

/// What WritePattern and ReadPattern do, for whole pages from word `first` on. `words` points at that word.
void write_pages(std::uint32_t* words, std::uint64_t first, size_t count, WordPattern pattern);
void read_pages(const std::uint32_t* words, std::uint64_t first, size_t count, WordPattern pattern,
                BadValues& findings);

/// Rounds floats to a floating-point type, and stores their words.
void store_floats(NumberType type, std::span<const float> values, void* words);

/// sums[j] = the dot product of `a` with row j of `b`, on the integer units.
void multiply_integers(std::span<const std::int16_t> a, const std::int16_t* b, std::span<std::int32_t> sums);

/// A B^T, row-major.
std::vector<double> product_in_doubles(const Matrix& a, const Matrix& b, int threads);

}  // namespace fewread::health
