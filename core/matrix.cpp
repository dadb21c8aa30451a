#include "core/matrix.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/vector_math.hpp"

namespace fewread {
namespace {

void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace

Matrix::Matrix(Shape shape, std::vector<float> values) : shape_(shape), values_(std::move(values)) {
  require(std::ssize(values_) == shape.cells(), "the values do not fill the matrix");
}

Matrix Matrix::transposed() const {
  constexpr int kStrip = 8;
  Matrix result(cols(), rows());
  for (int first = 0; first < rows(); first += kStrip) {
    const int last = std::min(rows(), first + kStrip);
    for (int j = 0; j < cols(); ++j) {
      for (int i = first; i < last; ++i) result(j, i) = (*this)(i, j);
    }
  }
  return result;
}

Matrix Matrix::block(Cell corner, Shape shape) const {
  require(corner.row + shape.rows <= rows() && corner.col + shape.cols <= cols(), "the block leaves the matrix");
  Matrix result(shape);
  for (int i = 0; i < shape.rows; ++i) {
    std::ranges::copy(row(corner.row + i).subspan(corner.col, shape.cols), result.row(i).begin());
  }
  return result;
}

void Matrix::put(Cell corner, const Matrix& part) {
  for (int i = 0; i < part.rows(); ++i) std::ranges::copy(part.row(i), &(*this)(corner.row + i, corner.col));
}

std::vector<Cell> all_cells(Shape shape) {
  std::vector<Cell> cells;
  cells.reserve(shape.cells());
  for (int row = 0; row < shape.rows; ++row) {
    for (int col = 0; col < shape.cols; ++col) cells.push_back({row, col});
  }
  return cells;
}

Matrix Matrix::without_rows(const std::set<int>& left_out) const {
  Matrix rest(0, cols());
  for (int i = 0; i < rows(); ++i) {
    if (!left_out.contains(i)) rest.append(block({i, 0}, {1, cols()}));
  }
  return rest;
}

void Matrix::append(const Matrix& below) {
  if (below.rows() == 0) return;
  require(rows() == 0 || cols() == below.cols(), "appended rows have another width");
  shape_ = {rows() + below.rows(), below.cols()};
  values_.insert(values_.end(), below.values_.begin(), below.values_.end());
}

float Matrix::max_abs() const { return fewread::max_abs(values_); }

Matrix& Matrix::operator+=(const Matrix& other) {
  require(shape_ == other.shape_, "the matrices differ in shape");
  add_scaled(values_, 1, other.values_);
  return *this;
}

Matrix& Matrix::operator-=(const Matrix& other) {
  require(shape_ == other.shape_, "the matrices differ in shape");
  add_scaled(values_, -1, other.values_);
  return *this;
}

Matrix& Matrix::operator*=(float factor) {
  for (float& value : values_) value *= factor;
  return *this;
}

void Matrix::scale_rows(std::span<const float> factors) {
  for (int i = 0; i < rows() && !factors.empty(); ++i) {
    for (float& value : row(i)) value *= factors[i];
  }
}

}  // namespace fewread
