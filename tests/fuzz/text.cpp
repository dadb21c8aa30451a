// Lines of numbers and fields.
#include <algorithm>
#include <cmath>
#include <cstdio>

#include "health/wear/fleet_file.hpp"
#include "io/csv_table.hpp"
#include "io/dates.hpp"
#include "io/files.hpp"
#include "io/instrument.hpp"
#include "io/matrix_text.hpp"
#include "io/table_text.hpp"
#include "studies/own_tile/known.hpp"
#include "tests/fuzz/harness.hpp"

namespace fewread::fuzz {
namespace {

void text_matrix(std::string_view bytes) {
  const Shape expected{static_cast<int>(bytes.size() % 4), static_cast<int>(bytes.size() / 4 % 4)};
  const Matrix matrix = io::parse_matrix_text(io::as_text(bytes, "matrix"), "matrix", expected);
  require(!matrix.values().empty(), "a matrix has values");
  bool same = false;
  try {
    const Matrix again = io::parse_matrix_text(io::format_matrix_text(matrix), "again");
    same = again.rows() == matrix.rows() && std::ranges::equal(again.values(), matrix.values());
  } catch (const InputError&) {
    same = false;
  }
  require(same, "a written matrix reads back");
}

void csv_table(std::string_view bytes) {
  format_table(io::parse_csv(io::as_text(bytes, "table"), "table").table, format_for(bytes));
}

void fault_list(std::string_view bytes) { studies::read_fault_map(saved("faults.csv", bytes), {64, 32}); }

void fleet(std::string_view bytes) {
  health::parse_fleet(
      io::as_text(bytes, "fleet"), "fleet",
      {static_cast<io::DateOrder>(bytes.size() % 3), static_cast<health::FallingWear>(bytes.size() / 3 % 3)});
}

void date(std::string_view bytes) {
  for (const io::DateOrder order : {io::DateOrder::DayFirst, io::DateOrder::MonthFirst})
    require(std::isfinite(io::parse_date(bytes, order).value_or(0)), "a date is finite");
}

/// The first line is the GPU and the input format.
void mma_lines(std::string_view bytes) {
  const std::string gpu(take_part(bytes, ' '));
  const std::string input(take_part(bytes, '\n'));
  require(std::freopen(saved("mma.txt", bytes).c_str(), "rb", stdin) != nullptr, "the lines can be read");
  run_verb({"mma", "--gpu=" + gpu, "--input=" + input});
}

void instrument_answer(std::string_view bytes) { io::parse_instrument_answer(std::string(bytes)); }

}  // namespace

Target text_target() {
  return {{'m', text_matrix}, {'t', csv_table}, {'f', fault_list},       {'w', fleet},
          {'d', date},        {'x', mma_lines}, {'i', instrument_answer}};
}

}  // namespace fewread::fuzz
