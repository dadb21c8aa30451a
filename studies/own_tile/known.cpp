#include "studies/own_tile/known.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/csv_table.hpp"

namespace fewread::studies {
namespace {

/// The file's own spelling of a column, in whatever case it is written.
std::string spelled(const io::CsvFile& file, const std::string& column) {
  for (const std::string& name : file.table.column_names()) {
    if (std::ranges::equal(name, column, [](unsigned char a, char b) { return std::tolower(a) == b; })) return name;
  }
  return column;
}

/// Negative where the entry is empty.
int index_in(const io::CsvFile& file, size_t row, const char* column, int lines) {
  const double index = file.number(row, spelled(file, column));
  if (std::isnan(index)) return -1;
  if (index < 0 || index >= lines || index != std::floor(index)) {
    refuse("{}: {} {} is not on this tile. Give a whole number from 0 to {}.", file.where(row), column, index,
           lines - 1);
  }
  return static_cast<int>(index);
}

std::optional<int> device_in(const io::CsvFile& file, size_t row) {
  constexpr int kMostDevices = 64;
  const int device = file.table.has_column(spelled(file, "device")) ? index_in(file, row, "device", kMostDevices) : -1;
  return device < 0 ? std::nullopt : std::optional(device);
}

/// Whether it is the high one. Papers swap the names SA0 and SA1, so those are refused.
std::optional<bool> rail_in(const io::CsvFile& file, size_t row) {
  const std::string column = spelled(file, "rail");
  const std::string text = file.table.has_column(column) ? std::string(trim(file.table.text(row, column))) : "";
  if (text.empty()) return std::nullopt;
  for (const auto& [name, high] : {std::pair("high", true), {"on", true}, {"low", false}, {"off", false}}) {
    if (boost::iequals(text, name)) return high;
  }
  refuse("{}: {} is not a rail. Give high or on, low or off, or nothing.", file.where(row), excerpt(text));
}

}  // namespace

Table fault_table(const FaultMap& map) {
  Table table({{"row", ColumnType::Integer, "output line, from 0; empty for a whole column"},
               {"col", ColumnType::Integer, "input line, from 0; empty for a whole row"},
               {"deviation", ColumnType::Real, "from the expected value, in the units of the weights"},
               {"probability", ColumnType::Real, "that the cell is visibly stuck", 3}});
  for (const Suspect& suspect : map.cells)
    table.add_row({suspect.cell.row, suspect.cell.col, suspect.deviation, suspect.probability});
  for (const Line line : map.lines) {
    Both<double> index{NAN, NAN};
    index[line.sensed] = line.index;
    table.add_row({index.forward, index.transposed, NAN, NAN});
  }
  return table;
}

FaultMap read_fault_map(const std::string& path, Shape shape) {
  const io::CsvFile file = io::read_csv_file(path);
  for (const char* column : {"row", "col"}) file.require_column(spelled(file, column));
  FaultMap map;
  std::set<Cell> seen;
  for (size_t r = 0; r < file.table.size(); ++r) {
    const Cell cell{index_in(file, r, "row", shape.rows), index_in(file, r, "col", shape.cols)};
    const auto optional = [&](const char* column) {
      const std::string name = spelled(file, column);
      return file.table.has_column(name) ? static_cast<float>(file.number(r, name)) : NAN;
    };
    if (cell.row < 0 && cell.col < 0) refuse("{}: has neither a row nor a col. Give one or both.", file.where(r));
    if (!seen.insert(cell).second) refuse("{}: repeats an earlier fault. Keep one of them.", file.where(r));
    if (std::isinf(optional("deviation"))) refuse("{}: the deviation is infinite. Leave it empty.", file.where(r));
    if (file.table.has_column("complete") && boost::iequals(file.table.text(r, "complete"), "false"))
      map.decided = false;
    if (cell.row >= 0 && cell.col >= 0) {
      map.cells.push_back({cell, optional("deviation"), optional("probability"), device_in(file, r), rail_in(file, r)});
    } else {
      map.lines.push_back({cell.col < 0 ? Direction::Forward : Direction::Transposed, std::max(cell.row, cell.col)});
    }
  }
  std::ranges::sort(map.cells, {}, &Suspect::cell);
  return map;
}

FaultMap without_known(FaultMap found, const FaultMap& known) {
  std::erase_if(found.lines, [&](Line line) { return std::ranges::count(known.lines, line) > 0; });
  std::erase_if(found.cells, [&](const Suspect& suspect) {
    const auto same = std::ranges::equal_range(known.cells, suspect.cell, {}, &Suspect::cell);
    return (!same.empty() && std::isnan(same.front().deviation)) ||
           std::ranges::any_of(known.lines, [&](Line line) { return line.holds(suspect.cell); });
  });
  return found;
}

int clear_healthy_again(FaultMap& found, FaultMap& known, double least) {
  return static_cast<int>(std::erase_if(found.cells, [&](const Suspect& suspect) {
    return std::erase_if(known.cells, [&](const Suspect& earlier) {
             return earlier.cell == suspect.cell && std::abs(earlier.deviation + suspect.deviation) < least;
           }) > 0;
  }));
}

std::vector<chip::Change> changes_of(const std::vector<Suspect>& cells, double factor) {
  std::vector<chip::Change> changes;
  for (const Suspect& suspect : cells)
    changes.push_back({suspect.cell, static_cast<float>(suspect.deviation * factor)});
  return changes;
}

FaultMap with_known(const FaultMap& found, FaultMap known) {
  for (const Suspect& suspect : found.cells) {
    const auto place = std::ranges::lower_bound(known.cells, suspect.cell, {}, &Suspect::cell);
    if (place != known.cells.end() && place->cell == suspect.cell) {
      place->deviation += suspect.deviation;
    } else {
      known.cells.insert(place, suspect);
    }
  }
  known.lines.insert(known.lines.end(), found.lines.begin(), found.lines.end());
  return known;
}

}  // namespace fewread::studies
