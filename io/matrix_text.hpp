#pragma once

#include <string>
#include <string_view>

#include "core/matrix.hpp"

namespace fewread::io {

/// The finite numbers in the text of file `name`, without its titles, header and index column.
/// `expected` is as for read_matrix.
Matrix parse_matrix_text(std::string_view text, const std::string& name, Shape expected = {});

/// CSV that parse_matrix_text reads back to the same values.
std::string format_matrix_text(const Matrix& matrix);

}  // namespace fewread::io
