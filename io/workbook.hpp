// Spreadsheets in the .xlsx format (ECMA-376, part 1, section 18).
#pragma once

#include <string>
#include <string_view>

namespace fewread::io {

/// The bytes are those of a zip archive with a workbook in it.
bool is_workbook(std::string_view bytes, const std::string& file);

/// A sheet as CSV, so that matrices and tables follow the same rules in both. Line n is row n, numbers keep every
/// digit, and dates are in ISO 8601. With `wanted` empty, only one sheet may hold values.
std::string sheet_as_csv(std::string_view bytes, const std::string& wanted, const std::string& file);

}  // namespace fewread::io
