#include "studies/locate/learned_view.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "report/chart.hpp"

namespace fewread::studies {
namespace {

/// The middles of at most eight equal groups of lines.
std::vector<int> grid_lines(int lines) {
  const int count = std::min(lines, 8);
  std::vector<int> middles(count);
  for (int n = 0; n < count; ++n) middles[n] = (2 * n + 1) * lines / (2 * count);
  return middles;
}

report::Panel field_panel(std::string title, const Matrix& field) {
  report::Panel panel{.title = std::move(title), .x = {.label = "column (input)"}, .y = {.label = "row (output)"}};
  for (const int col : grid_lines(field.cols())) panel.x.marks.push_back({1.0 * col, std::to_string(col)});
  std::vector<int> rows = grid_lines(field.rows());
  std::ranges::reverse(rows);  // a heat map starts at the bottom
  for (const int row : rows) {
    panel.y.marks.push_back({1.0 * row, std::to_string(row)});
    for (const int col : grid_lines(field.cols())) panel.heat.push_back(std::round(100 * field(row, col)) + 0.0);
  }
  return panel;
}

report::Panel channel_panel(Direction d, const char* label, const std::vector<float>& errors) {
  const char* line = d == Direction::Forward ? "row" : "column";
  report::Curve curve{.label = "channels"};
  for (const float error : errors) {
    curve.x.push_back(static_cast<double>(curve.y.size()));
    curve.y.push_back(100 * error);
  }
  return {.title = fmt::format("Each {}'s channel", line),
          .x = {.label = line},
          .y = {.label = label},
          .curves = {curve},
          .rule = 0};
}

}  // namespace

Table field_table(const LearnedChip& chip, Shape shape) {
  Table table({{"row", ColumnType::Integer},
               {"col", ColumnType::Integer},
               {"gain", ColumnType::Real, "by which the weights near this cell are multiplied", 3},
               {"shift", ColumnType::Real, "which is then added, as a share of the largest weight", 3}});
  if (!chip.has_field()) return table;
  const Matrix gain = field_of(chip.gain_terms, shape);
  const Matrix shift = field_of(chip.shift_terms, shape);
  for (const int row : grid_lines(shape.rows)) {
    for (const int col : grid_lines(shape.cols)) table.add_row({row, col, 1.0 + gain(row, col), shift(row, col)});
  }
  return table;
}

Table channel_table(const LearnedChip& chip) {
  Table table({{"kind", ColumnType::Text, "row or col"},
               {"index", ColumnType::Integer},
               {"gain", ColumnType::Real, "by which the line's outputs are multiplied", 3},
               {"offset", ColumnType::Real, "which is then added, in largest weights times a probe entry of 1", 3}});
  for (const Direction d : kDirections) {
    const std::vector<float>& gains = chip.gains[d];
    const std::vector<float>& offsets = chip.offsets[d];
    for (size_t line = 0; line < std::max(gains.size(), offsets.size()); ++line) {
      table.add_row({d == Direction::Forward ? "row" : "col", line, gains.empty() ? 1.0 : 1.0 + gains[line],
                     offsets.empty() ? 0.0 : offsets[line]});
    }
  }
  return table;
}

std::string draw_learned_chip(const LearnedChip& chip, Shape shape) {
  std::vector<report::Panel> panels;
  if (chip.has_field()) {
    panels = {field_panel("Change of the weights' gain, %", field_of(chip.gain_terms, shape)),
              field_panel("Shift, % of the largest weight", field_of(chip.shift_terms, shape))};
  }
  for (const Direction d : kDirections) {
    if (!chip.gains[d].empty()) panels.push_back(channel_panel(d, "gain error, %", chip.gains[d]));
    if (!chip.offsets[d].empty())
      panels.push_back(channel_panel(d, "offset, % of the largest weight", chip.offsets[d]));
  }
  return panels.empty() ? ""
                        : report::draw_chart("What the reads showed of the chip", panels,
                                             std::min(2, static_cast<int>(panels.size())));
}

}  // namespace fewread::studies
