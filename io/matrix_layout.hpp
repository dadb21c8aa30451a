// Tells a text matrix's numbers from the titles, header and row labels around them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/matrix.hpp"
#include "io/delimited.hpp"

namespace fewread::io {

enum class IndexColumn : std::uint8_t {
  Unmarked,
  Likely,   ///< the header suggests one, and the values must bear it out
  Present,  ///< the rows have text labels, or the header leaves the first column unnamed
};

struct MatrixLayout {
  size_t width = 0;       ///< fields in a row, with any index
  size_t model_line = 0;  ///< a line of that width
  size_t first_row = 0;   ///< the first record of data
  bool has_header = false;
  IndexColumn index = IndexColumn::Unmarked;
};

/// From the first records of file `name`. A record that may be damaged data is never taken for a title.
MatrixLayout find_matrix_layout(const std::vector<Record>& records, char separator, const std::string& name);

/// Refuses columns at either edge that run like an address or a time, as instruments log them beside the values.
/// File `name` has `dropped` more columns before those of the matrix.
void refuse_label_columns(const Matrix& matrix, int dropped, const std::string& name);

/// The record has text and no number.
bool is_caption(const Record& record);

/// The fields from `first` on are 0, 1, 2 ... or 1, 2, 3 ..., without decimal marks.
bool counts_up(const std::vector<std::string>& fields, size_t first);

}  // namespace fewread::io
