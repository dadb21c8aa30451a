// Dates and timestamps in the fields of text files.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace fewread::io {

/// Of dates such as 01/02/2024.
enum class DateOrder : std::uint8_t { Unknown, DayFirst, MonthFirst };

/// Days since 1970 of a date with an optional time of day and offset, which is otherwise UTC. Dates that start with the
/// year or name the month need no order.
std::optional<double> parse_date(std::string_view field, DateOrder order);

}  // namespace fewread::io
