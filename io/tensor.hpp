#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace fewread::io {

/// Row-major values of any rank.
struct Tensor {
  std::vector<std::int64_t> shape;
  std::vector<float> values;
};

/// The contents of a file that holds several named tensors.
struct TensorSet {
  std::map<std::string, Tensor> tensors;
  std::map<std::string, std::string> metadata;
};

/// The most values that one tensor may have: 1 GiB of floats.
inline constexpr std::int64_t kMostTensorValues = std::int64_t{1} << 28;

/// How a binary file stores one number.
struct Element {
  enum class Kind : std::uint8_t { Float, BrainFloat, Signed, Unsigned };

  Kind kind = Kind::Float;
  int bytes = 4;  ///< 1, 2, 4 or 8
  bool big_endian = false;
};

/// Stored numbers as floats. One that is too large for a float becomes infinite.
std::vector<float> decode_elements(std::string_view bytes, Element element);

/// The values of a tensor that was filled with its first axis running fastest, as Fortran and MATLAB store it.
std::vector<float> to_row_major(const Tensor& tensor);

/// The product of the extents. Refuses a negative extent, and more than kMostTensorValues.
std::int64_t count_values(const std::vector<std::int64_t>& shape, const std::string& where);

/// The name in `names` that the user asked for with FILE:NAME, or the only one if `wanted` is empty.
std::string choose_tensor(const std::vector<std::string>& names, const std::string& wanted, const std::string& file,
                          std::string_view noun = "tensor");

}  // namespace fewread::io
