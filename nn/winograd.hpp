// Winograd's F(4x4, 3x3) on the points 0, 1, -1, 2, -2 and infinity (Lavin and Gray, CVPR 2016):
//   Y = A^T [(G g G^T) o (B^T d B)] A
// gives 4 x 4 outputs from a 6 x 6 window d with 36 multiplications instead of 144. Summed over input channels, each
// of the 36 is a matrix product. T is float on the GPU, and a vector of channels on the CPU.
#pragma once

#include "core/host_device.hpp"

namespace fewread::nn::winograd {

inline constexpr int kOutputs = 4;
inline constexpr int kWindow = 6;
inline constexpr int kPoints = kWindow * kWindow;

/// Device code cannot call the members of std::array.
template <typename T, int Size>
struct Line {
  T at[Size];  // NOLINT(modernize-avoid-c-arrays)
};

/// Row by row.
template <typename T, int Size>
using Square = Line<T, Size * Size>;

/// G.
template <typename T>
FEWREAD_HOST_DEVICE void transform_line(const Line<T, 3>& from, Line<T, kWindow>& to) {
  const T* g = from.at;
  const T near = (g[0] + g[2]) * (-1.0F / 6);
  const T far = g[0] * (1.0F / 24) + g[2] * (1.0F / 6);
  to.at[0] = g[0] * 0.25F;
  to.at[1] = near - g[1] * (1.0F / 6);
  to.at[2] = near + g[1] * (1.0F / 6);
  to.at[3] = far + g[1] * (1.0F / 12);
  to.at[4] = far - g[1] * (1.0F / 12);
  to.at[5] = g[2];
}

/// B^T.
template <typename T>
FEWREAD_HOST_DEVICE void transform_line(const Line<T, kWindow>& from, Line<T, kWindow>& to) {
  const T* d = from.at;
  const T even_near = d[4] - 4.0F * d[2];
  const T odd_near = d[3] - 4.0F * d[1];
  const T even_far = d[4] - d[2];
  const T odd_far = d[3] - d[1];
  to.at[0] = 4.0F * (d[0] - d[2]) + even_far;
  to.at[1] = even_near + odd_near;
  to.at[2] = even_near - odd_near;
  to.at[3] = even_far + 2.0F * odd_far;
  to.at[4] = even_far - 2.0F * odd_far;
  to.at[5] = (d[5] - d[3]) - 4.0F * odd_far;
}

/// A^T.
template <typename T>
FEWREAD_HOST_DEVICE void transform_line(const Line<T, kWindow>& from, Line<T, kOutputs>& to) {
  const T* m = from.at;
  const T even_near = m[1] + m[2];
  const T odd_near = m[1] - m[2];
  const T even_far = m[3] + m[4];
  const T odd_far = m[3] - m[4];
  to.at[0] = m[0] + even_near + even_far;
  to.at[1] = odd_near + 2.0F * odd_far;
  to.at[2] = even_near + 4.0F * even_far;
  to.at[3] = odd_near + 8.0F * odd_far + m[5];
}

/// Transforms the columns and then the rows. The sizes choose the matrix: 3 to 6 for a kernel, 6 to 6 for a window of
/// inputs, and 6 to 4 for the products.
template <int From, int To, typename T>
FEWREAD_HOST_DEVICE void transform(const Square<T, From>& from, Square<T, To>& to) {
  Line<Line<T, From>, To> rows;
  FEWREAD_UNROLL
  for (int col = 0; col < From; ++col) {
    Line<T, From> before;
    Line<T, To> after;
    FEWREAD_UNROLL
    for (int row = 0; row < From; ++row) before.at[row] = from.at[row * From + col];
    transform_line(before, after);
    FEWREAD_UNROLL
    for (int row = 0; row < To; ++row) rows.at[row].at[col] = after.at[row];
  }
  FEWREAD_UNROLL
  for (int row = 0; row < To; ++row) {
    Line<T, To> after;
    transform_line(rows.at[row], after);
    FEWREAD_UNROLL
    for (int col = 0; col < To; ++col) to.at[row * To + col] = after.at[col];
  }
}

}  // namespace fewread::nn::winograd
