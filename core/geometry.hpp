#pragma once

#include <array>
#include <compare>
#include <cstdint>

namespace fewread {

/// The most rows or columns that a tile may have.
inline constexpr int kMaxLines = 4096;

/// Forward drives the columns and senses the rows, y = W x. Transposed is the reverse, y = W^T x.
enum class Direction : std::uint8_t { Forward, Transposed };

inline constexpr std::array kDirections{Direction::Forward, Direction::Transposed};

constexpr Direction opposite(Direction direction) {
  return direction == Direction::Forward ? Direction::Transposed : Direction::Forward;
}

constexpr const char* name_of(Direction direction) {
  return direction == Direction::Forward ? "forward" : "transposed";
}

/// One value for each direction.
template <typename T>
struct Both {
  T forward{};
  T transposed{};

  T& operator[](Direction direction) { return direction == Direction::Forward ? forward : transposed; }
  const T& operator[](Direction direction) const { return direction == Direction::Forward ? forward : transposed; }
};

struct Cell {
  int row = 0;
  int col = 0;

  /// The cell that joins a sensed line to a driven line.
  static constexpr Cell at(Direction direction, int output, int input) {
    return direction == Direction::Forward ? Cell{output, input} : Cell{input, output};
  }
  constexpr int output(Direction direction) const { return direction == Direction::Forward ? row : col; }
  constexpr int input(Direction direction) const { return output(opposite(direction)); }
  auto operator<=>(const Cell&) const = default;
};

/// Rows are outputs and columns are inputs.
struct Shape {
  int rows = 0;
  int cols = 0;

  constexpr int outputs(Direction direction) const { return direction == Direction::Forward ? rows : cols; }
  constexpr int inputs(Direction direction) const { return outputs(opposite(direction)); }
  constexpr std::int64_t cells() const { return std::int64_t{rows} * cols; }
  /// A cell's place in row-major order.
  constexpr std::size_t place(Cell cell) const { return static_cast<std::size_t>(cell.row) * cols + cell.col; }
  bool operator==(const Shape&) const = default;
};

}  // namespace fewread
