#pragma once

#include <span>
#include <vector>

#include <set>
#include "core/geometry.hpp"

namespace fewread {

/// Row-major storage for weights, probes and reads. It keeps Eigen, which is slow to compile, out of the headers.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int cols, float fill = 0) : shape_{rows, cols}, values_(static_cast<size_t>(shape_.cells()), fill) {}
  explicit Matrix(Shape shape, float fill = 0) : Matrix(shape.rows, shape.cols, fill) {}
  Matrix(Shape shape, std::vector<float> values);

  Shape shape() const { return shape_; }
  int rows() const { return shape_.rows; }
  int cols() const { return shape_.cols; }
  bool empty() const { return values_.empty(); }

  float& operator()(int row, int col) { return values_[offset(row) + col]; }
  float operator()(int row, int col) const { return values_[offset(row) + col]; }
  float& operator[](Cell cell) { return (*this)(cell.row, cell.col); }
  float operator[](Cell cell) const { return (*this)(cell.row, cell.col); }
  std::span<float> row(int row) { return {values_.data() + offset(row), static_cast<size_t>(shape_.cols)}; }
  std::span<const float> row(int row) const { return {values_.data() + offset(row), static_cast<size_t>(shape_.cols)}; }
  std::span<float> values() { return values_; }
  std::span<const float> values() const { return values_; }

  Matrix transposed() const;
  /// The part of this shape whose first cell is `corner`.
  Matrix block(Cell corner, Shape shape) const;
  /// Replaces the part whose first cell is `corner`.
  void put(Cell corner, const Matrix& part);
  Matrix without_rows(const std::set<int>& left_out) const;
  /// Adds the rows of `below`. A matrix without rows takes its width.
  void append(const Matrix& below);
  float max_abs() const;

  Matrix& operator+=(const Matrix& other);
  Matrix& operator-=(const Matrix& other);
  Matrix& operator*=(float factor);
  /// Multiplies each row by its own factor. No factors leave it as it is.
  void scale_rows(std::span<const float> factors);
  bool operator==(const Matrix&) const = default;

 private:
  size_t offset(int row) const { return static_cast<size_t>(row) * shape_.cols; }

  Shape shape_;
  std::vector<float> values_;
};

/// Those of a tile of this shape, row by row.
std::vector<Cell> all_cells(Shape shape);

/// One use of the analog tile, with a digital gain on each line. An empty list of gains means 1.
struct GainPass {
  std::vector<float> rows;
  std::vector<float> cols;
};

}  // namespace fewread
