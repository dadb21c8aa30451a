#pragma once

#include <optional>
#include <string>
#include <vector>

namespace fewread::report {

struct Curve {
  std::string label;  ///< curves with one label share a colour, a marker and a legend entry across panels
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> low;  ///< with `high`, an interval around y; empty for none
  std::vector<double> high;
  bool modeled = false;  ///< dashed and without markers, so that it is not taken for readings
};

struct Tick {
  double value = 0;
  std::string label;
};

struct Axis {
  std::string label;
  bool logarithmic = false;
  std::optional<double> min;  ///< from the data where absent
  std::optional<double> max;
  std::vector<Tick> marks;    ///< of an x axis: the values that were studied, in place of round ticks
  std::vector<double> spans;  ///< of a y axis: further values to make room for, so that panels can share a scale
};

struct Panel {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Curve> curves;
  std::optional<double> rule;  ///< a dashed horizontal line, such as a pass mark
  /// In place of curves, a heat map: a value for each mark of x, within that for each mark of y. NaN for none.
  std::vector<double> heat;
};

struct Chart {
  std::string name;  ///< of its file, without ".svg"
  std::string title;
  std::vector<Panel> panels;
  int panels_across = 1;
  bool supplement = false;  ///< for a closer look, and not needed to judge the result
};

/// A grid of line charts with one legend, as a self-contained SVG. Points that are not finite are left out.
std::string draw_chart(const std::string& title, const std::vector<Panel>& panels, int panels_across);

/// A chart as small pictures, which a page can arrange to suit its width.
struct ChartPieces {
  struct Key {
    std::string label;
    std::string sample;
  };
  std::vector<Key> legend;
  std::vector<std::string> panels;
};

ChartPieces draw_pieces(const std::vector<Panel>& panels);

}  // namespace fewread::report
