#include "io/tensor.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>

#include "core/error.hpp"
#include "core/text.hpp"

namespace fewread::io {
namespace {

static_assert(std::endian::native == std::endian::little && std::numeric_limits<float>::is_iec559);

constexpr size_t kMostNamesListed = 40;

/// IEEE 754 binary16: a sign, 5 bits of exponent and 10 of fraction.
float from_half(std::uint16_t bits) {
  const std::uint32_t sign = (bits & 0x8000U) << 16U;
  const std::uint32_t rest = (bits & 0x7FFFU) << 13U;
  if ((bits & 0x7C00U) == 0x7C00U) return std::bit_cast<float>(sign | 0x7F800000U | rest);
  return std::bit_cast<float>(sign | rest) * 0x1p112F;  // the exponents' biases are 15 and 127
}

float from_brain_float(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }

template <typename Stored, typename Convert = std::identity>
std::vector<float> decode(std::string_view bytes, bool big_endian, Convert convert = {}) {
  std::vector<float> values(bytes.size() / sizeof(Stored));
  for (size_t i = 0; i < values.size(); ++i) {
    std::array<char, sizeof(Stored)> stored{};
    std::memcpy(stored.data(), bytes.data() + i * sizeof(Stored), sizeof(Stored));
    if (big_endian) std::ranges::reverse(stored);
    values[i] = static_cast<float>(convert(std::bit_cast<Stored>(stored)));
  }
  return values;
}

template <typename Signed>
std::vector<float> decode_integers(std::string_view bytes, Element element) {
  return element.kind == Element::Kind::Signed ? decode<Signed>(bytes, element.big_endian)
                                               : decode<std::make_unsigned_t<Signed>>(bytes, element.big_endian);
}

}  // namespace

std::vector<float> decode_elements(std::string_view bytes, Element element) {
  const bool swap = element.big_endian;
  if (element.kind == Element::Kind::BrainFloat) return decode<std::uint16_t>(bytes, swap, from_brain_float);
  if (element.kind == Element::Kind::Float) {
    if (element.bytes == 2) return decode<std::uint16_t>(bytes, swap, from_half);
    return element.bytes == 4 ? decode<float>(bytes, swap) : decode<double>(bytes, swap);
  }
  if (element.bytes == 1) return decode_integers<std::int8_t>(bytes, element);
  if (element.bytes == 2) return decode_integers<std::int16_t>(bytes, element);
  if (element.bytes == 4) return decode_integers<std::int32_t>(bytes, element);
  return decode_integers<std::int64_t>(bytes, element);
}

std::vector<float> to_row_major(const Tensor& tensor) {
  std::vector<std::int64_t> extents = tensor.shape;
  std::erase(extents, 1);
  std::vector<float> values(tensor.values.size());
  for (size_t from = 0; from < values.size(); ++from) {
    size_t to = 0;
    size_t rest = from;
    for (const std::int64_t extent : extents) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    values[to] = tensor.values[from];
  }
  return values;
}

std::int64_t count_values(const std::vector<std::int64_t>& shape, const std::string& where) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent < 0) refuse("{}: its shape has a negative extent, so the file is damaged. Save it again.", where);
    if (extent > kMostTensorValues || (count *= extent) > kMostTensorValues) {
      refuse("{}: its shape has more than {} values, the limit. Save only the part you need.", where,
             kMostTensorValues);
    }
  }
  return count;
}

std::string choose_tensor(const std::vector<std::string>& names, const std::string& wanted, const std::string& file,
                          std::string_view noun) {
  if (names.empty()) refuse("{}: holds no {} with values. Check that it is the right file.", file, noun);
  if (wanted.empty() && names.size() == 1) return names.front();
  if (!wanted.empty() && std::ranges::find(names, wanted) != names.end()) return wanted;
  std::vector<std::string> listed(std::min(names.size(), kMostNamesListed));
  std::transform(names.begin(), names.begin() + std::ssize(listed), listed.begin(), excerpt);
  if (listed.size() < names.size()) listed.push_back(fmt::format("and {} more", names.size() - listed.size()));
  const std::string cause = wanted.empty() ? fmt::format("holds {} {}s", names.size(), noun)
                                           : fmt::format("has no {} {}", noun, excerpt(wanted));
  refuse("{}: {}. Write {}:NAME with one of {}.", file, cause, file, join(listed, ", "));
}

}  // namespace fewread::io
