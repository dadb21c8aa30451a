// A spreadsheet stores dates, durations and percentages as plain numbers, and only a cell's format tells them apart.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fewread::io {

enum class CellFormat : std::uint8_t { Number, Percent, Date, Duration };

/// Of a format that the standard numbers and does not spell out (ECMA-376, part 1, 18.8.30).
CellFormat builtin_cell_format(int id);

/// Of a code such as "yyyy-mm-dd" or "0.0%".
CellFormat coded_cell_format(std::string_view code);

/// The stored number as a CSV file would have it. `from_1904` says where the workbook's days count from.
std::string cell_number_text(const std::string& stored, CellFormat format, bool from_1904);

}  // namespace fewread::io
