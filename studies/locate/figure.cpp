#include "studies/locate/figure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "io/svg.hpp"
#include "report/heading.hpp"
#include "report/scale.hpp"

namespace fewread::studies {
namespace {

using Kind = MappedFault::Kind;

constexpr double kLongSide = 400;
/// A narrow tile is stretched to this, so that its lines stay apart.
constexpr double kShortestSide = 140;
constexpr double kSideMargin = 62;

/// In the order of drawing, which puts the errors on top.
constexpr std::array kKinds{Kind::Faint, Kind::Found, Kind::FalseAlarm, Kind::Missed};

report::Symbol symbol_for(Kind kind) {
  switch (kind) {
    case Kind::Missed:
      return {"missed",
              io::Marker::Cross,
              {.fill = report::colour::kVermilion, .stroke = report::colour::kVermilion, .width = 0.5}};
    case Kind::FalseAlarm:
      return {"false alarm", io::Marker::TriangleUp, {.stroke = report::colour::kBlack, .width = 1.3}};
    case Kind::Faint:
      return {"too faint to count", io::Marker::Square, {.stroke = report::colour::kFrame}};
    case Kind::Found:
      break;
  }
  return {"found", io::Marker::Circle, {.fill = report::colour::kBlue, .stroke = report::colour::kBlue, .width = 0.5}};
}

/// The pixel at the middle of a cell. A whole line has its marker just outside the frame's top or right edge.
io::Point centre_of(Cell cell, Shape shape, io::Box frame) {
  return {cell.col < 0 ? frame.right() + 9 : frame.left + (cell.col + 0.5) * frame.width / shape.cols,
          cell.row < 0 ? frame.top - 9 : frame.top + (cell.row + 0.5) * frame.height / shape.rows};
}

void draw_tile(io::Svg& svg, Shape shape, io::Box frame) {
  const auto step = [](int lines, double length) {
    return static_cast<int>(report::round_step(std::max(1.0, 40 * lines / length)));
  };
  const io::Paint grid{.stroke = report::colour::kGrid};
  for (int col = 0; col < shape.cols; col += step(shape.cols, frame.width)) {
    const double x = centre_of({0, col}, shape, frame).x;
    svg.line({{x, frame.top}, {x, frame.bottom() + 4}}, grid);
    svg.text({x, frame.bottom() + 18}, std::to_string(col), {.size = 11, .anchor = io::Anchor::Middle});
  }
  for (int row = 0; row < shape.rows; row += step(shape.rows, frame.height)) {
    const double y = centre_of({row, 0}, shape, frame).y;
    svg.line({{frame.left - 4, y}, {frame.right(), y}}, grid);
    svg.text({frame.left - 8, y + 4}, std::to_string(row), {.size = 11, .anchor = io::Anchor::End});
  }
  svg.rectangle(frame, {.stroke = report::colour::kFrame});
  svg.text({frame.centre().x, frame.bottom() + 37}, "column (input)", {.anchor = io::Anchor::Middle});
  svg.text({frame.left - 43, frame.centre().y}, "row (output)", {.anchor = io::Anchor::Middle, .upwards = true});
}

std::string place_of(Cell cell) {
  if (cell.row < 0) return fmt::format("column {}", cell.col);
  if (cell.col < 0) return fmt::format("row {}", cell.row);
  return fmt::format("row {}, column {}", cell.row, cell.col);
}

void draw_fault(io::Svg& svg, const MappedFault& fault, Shape shape, io::Box frame, double radius) {
  const report::Symbol symbol = symbol_for(fault.kind);
  const io::Point centre = centre_of(fault.cell, shape, frame);
  const io::Paint stripe{.stroke = symbol.face.stroke, .width = 2, .opacity = 0.6};
  if (fault.cell.col < 0) svg.line({{frame.left, centre.y}, {frame.right(), centre.y}}, stripe);
  if (fault.cell.row < 0) svg.line({{centre.x, frame.top}, {centre.x, frame.bottom()}}, stripe);
  svg.marker(symbol.marker, centre, radius, symbol.face, fmt::format("{}: {}", place_of(fault.cell), symbol.label));
}

}  // namespace

std::string draw_fault_map(const std::string& title, Shape shape, const std::vector<MappedFault>& faults) {
  const auto outside = [&](const MappedFault& fault) {
    return fault.cell.row >= shape.rows || fault.cell.col >= shape.cols;
  };
  if (std::min(shape.rows, shape.cols) < 1 || std::ranges::any_of(faults, outside)) {
    throw std::invalid_argument("a fault map needs a tile that holds its faults");
  }
  std::vector<report::Symbol> legend;
  for (const Kind kind : {Kind::Found, Kind::Missed, Kind::FalseAlarm, Kind::Faint}) {
    const auto count = std::ranges::count(faults, kind, &MappedFault::kind);
    if (count == 0 && kind != Kind::Found) continue;
    legend.push_back(symbol_for(kind));
    legend.back().label += fmt::format(" ({})", count);
  }
  const report::Heading heading(title, legend, kLongSide + 2 * kSideMargin);
  const double pitch = kLongSide / std::max(shape.rows, shape.cols);
  const double width = std::max(kShortestSide, pitch * shape.cols);
  const io::Box frame{(heading.width() - width) / 2, heading.height() + 20, width,
                      std::max(kShortestSide, pitch * shape.rows)};

  io::Svg svg = heading.start_figure(frame.height + 70);
  draw_tile(svg, shape, frame);
  const double radius = faults.size() > 2000 ? 1.6 : faults.size() > 300 ? 2.8 : 4;
  for (const Kind kind : kKinds) {
    for (const MappedFault& fault : faults) {
      if (fault.kind == kind) draw_fault(svg, fault, shape, frame, radius);
    }
  }
  return svg.document();
}

}  // namespace fewread::studies
