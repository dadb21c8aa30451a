#pragma once

#include <cstdint>
#include <vector>

#include <array>
#include "decoders/fault_map.hpp"

namespace fewread::studies {

enum class SpareKind : std::uint8_t { Cells, RowsOnly, ColumnsOnly, Lines };
inline constexpr std::array kSpareKinds{"cells", "rows", "columns", "lines"};

/// A number of spares, or a share of a tile's cells or lines.
struct SpareCount {
  double amount = 0;
  bool share = false;
};

/// One tile's spares, and the known faults that wait for one.
class Spares {
 public:
  /// With SpareKind::Lines there are that many rows and that many columns.
  Spares(SpareKind kind, SpareCount count, Shape shape);

  /// Adds to the known faults, and gives spares to the worst of them: the cell, or the line, that holds the most
  /// squared deviation. Returns what is to be remapped.
  FaultMap allot(const FaultMap& found);

  /// The known faults without a spare.
  const FaultMap& waiting() const { return waiting_; }
  /// In the unit of the stock: with lines, of the direction that has used more.
  double used() const { return std::max(used_.forward, used_.transposed); }
  double left() const;
  bool ran_out() const { return !waiting_.cells.empty() || !waiting_.lines.empty(); }

 private:
  void allot_cells(FaultMap& remapped);
  void allot_lines(FaultMap& remapped);

  SpareKind kind_;
  Shape shape_;
  Both<double> stock_;  ///< rows and columns; spare cells count as forward
  Both<double> used_;
  FaultMap waiting_;
};

}  // namespace fewread::studies
