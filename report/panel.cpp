#include "report/panel.hpp"

#include <algorithm>
#include <cmath>

#include "report/scale.hpp"

namespace fewread::report {
namespace {

constexpr double kTickSize = 11;
constexpr double kLabelSize = 12;
constexpr double kPanelTitleSize = 13;
constexpr double kMarkerRadius = 3.4;
constexpr size_t kMostMarkers = 30;
/// Longer curves have a band in place of error bars.
constexpr size_t kMostErrorBars = 8;

std::vector<double> values_of(const Panel& panel, std::initializer_list<std::vector<double> Curve::*> fields) {
  std::vector<double> values;
  for (const Curve& curve : panel.curves) {
    for (const auto field : fields) values.insert(values.end(), (curve.*field).begin(), (curve.*field).end());
  }
  return values;
}

/// One panel's frame and scales.
struct Plot {
  io::Box frame;
  Scale x;
  Scale y;
  double shift = 0;  ///< pixels to the right

  /// What lies very far outside the frame is brought nearer, since viewers drop huge coordinates.
  io::Point at(double x_value, double y_value) const {
    const auto near = [](double share) { return std::clamp(share, -1e3, 1e3); };
    return {frame.left + shift + near(x.share(x_value)) * frame.width,
            frame.bottom() - near(y.share(y_value)) * frame.height};
  }
  bool holds(io::Point point) const {
    return std::abs(point.x - frame.centre().x) < frame.width / 2 + 0.5 &&
           std::abs(point.y - frame.centre().y) < frame.height / 2 + 0.5;
  }
};

Scale y_scale(const Panel& panel) {
  std::vector<double> values = values_of(panel, {&Curve::y, &Curve::low, &Curve::high});
  values.insert(values.end(), panel.y.spans.begin(), panel.y.spans.end());
  if (panel.rule) values.push_back(*panel.rule);
  return {panel.y, values};
}

double widest_label(const std::vector<Tick>& ticks) {
  double widest = 0;
  for (const Tick& tick : ticks) widest = std::max(widest, io::text_width(tick.label, kTickSize));
  return widest;
}

constexpr int kMostTicksUp = 7;

/// Those of the marks whose labels do not run into the one before.
std::vector<Tick> thinned(std::vector<Tick> marks, const Plot& plot) {
  std::erase_if(marks, [&](const Tick& mark) { return !plot.x.shows(mark.value); });
  std::ranges::sort(marks, {}, &Tick::value);
  const double needed = (widest_label(marks) + 6) / plot.frame.width;
  std::vector<Tick> kept;
  for (const Tick& mark : marks) {
    if (kept.empty() || plot.x.share(mark.value) - plot.x.share(kept.back().value) >= needed) kept.push_back(mark);
  }
  return kept;
}

/// As many ticks as leave a gap between their labels.
std::vector<Tick> x_ticks(const Axis& axis, const Plot& plot) {
  if (!axis.marks.empty()) return thinned(axis.marks, plot);
  for (int most = 9;; --most) {
    std::vector<Tick> ticks = plot.x.ticks(most);
    const double needed = (widest_label(ticks) + 8) / plot.frame.width;
    const auto crowded = [&](const Tick& a, const Tick& b) {
      return plot.x.share(b.value) - plot.x.share(a.value) < needed;
    };
    if (most == 3 || std::ranges::adjacent_find(ticks, crowded) == ticks.end()) return ticks;
  }
}

/// Centred text, made smaller where it would be longer than `room`.
io::Lettering fitted(const std::string& text, double size, double room, io::Lettering lettering = {}) {
  lettering.size = std::min(size, room / std::max(1.0, io::text_width(text, 1)));
  lettering.anchor = io::Anchor::Middle;
  return lettering;
}

void draw_axes(io::Svg& svg, const Panel& panel, const Plot& plot, io::Box cell) {
  const io::Box frame = plot.frame;
  const io::Paint grid{.stroke = colour::kGrid};
  for (const Tick& tick : x_ticks(panel.x, plot)) {
    const double x = plot.at(tick.value, 1).x;
    svg.line({{x, frame.top}, {x, frame.bottom() + 4}}, grid);
    svg.text({x, frame.bottom() + 16}, tick.label, {.size = kTickSize, .anchor = io::Anchor::Middle});
  }
  for (const Tick& tick : plot.y.ticks(kMostTicksUp)) {
    const double y = plot.at(1, tick.value).y;
    svg.line({{frame.left - 4, y}, {frame.right(), y}}, grid);
    svg.text({frame.left - 7, y + 4}, tick.label, {.size = kTickSize, .anchor = io::Anchor::End});
  }
  svg.rectangle(frame, {.stroke = colour::kFrame});
  const io::Point centre = frame.centre();
  svg.text({centre.x, frame.top - 9}, panel.title,
           fitted(panel.title, kPanelTitleSize, frame.width + 30, {.bold = true}));
  svg.text({centre.x, frame.bottom() + 33}, panel.x.label, fitted(panel.x.label, kLabelSize, frame.width + 30));
  svg.text({cell.left + 19, centre.y}, panel.y.label,
           fitted(panel.y.label, kLabelSize, cell.height, {.upwards = true}));
}

/// The indices of the points that can be drawn, from left to right.
std::vector<size_t> drawable(const Curve& curve, const Plot& plot) {
  std::vector<size_t> indices;
  for (size_t i = 0; i < curve.x.size(); ++i) {
    if (plot.x.shows(curve.x[i]) && plot.y.shows(curve.y[i])) indices.push_back(i);
  }
  std::ranges::stable_sort(indices, {}, [&](size_t i) { return curve.x[i]; });
  return indices;
}

std::vector<io::Point> points_of(const Curve& curve, const Plot& plot) {
  std::vector<io::Point> points;
  for (const size_t i : drawable(curve, plot)) points.push_back(plot.at(curve.x[i], curve.y[i]));
  return points;
}

void draw_intervals(io::Svg& svg, const Curve& curve, const Plot& plot, const std::string& ink) {
  if (curve.low.empty()) return;
  std::vector<io::Point> outline;
  std::vector<io::Point> lower;
  for (const size_t i : drawable(curve, plot)) {
    if (!std::isfinite(curve.low[i]) || !std::isfinite(curve.high[i])) continue;
    outline.push_back(plot.at(curve.x[i], curve.high[i]));
    lower.push_back(plot.at(curve.x[i], curve.low[i]));
  }
  if (lower.size() > kMostErrorBars) {
    outline.insert(outline.end(), lower.rbegin(), lower.rend());
    svg.polygon(outline, {.fill = ink, .opacity = 0.16});
    return;
  }
  for (size_t i = 0; i < lower.size(); ++i) {
    const auto [x, top] = outline[i];
    const double bottom = lower[i].y;
    if (std::abs(bottom - top) < kMarkerRadius) continue;  // the marker would hide it
    svg.line({{x - 2.5, top}, {x + 2.5, top}, {x, top}, {x, bottom}, {x - 2.5, bottom}, {x + 2.5, bottom}},
             {.stroke = ink, .opacity = 0.8});
  }
}

/// Curves are set a little apart around each mark where their points or error bars would cover each other.
double spacing_of(const Panel& panel, const Plot& plot) {
  const auto curves = static_cast<double>(panel.curves.size());
  if (panel.x.marks.size() == 1) return std::min(40.0, 0.8 * plot.frame.width / curves);
  const bool bars = std::ranges::any_of(panel.curves, [](const Curve& curve) { return !curve.low.empty(); });
  return !panel.x.marks.empty() && bars && curves > 3 ? std::min(3.0, 0.09 * plot.frame.width / curves) : 0;
}

void draw_curves(io::Svg& svg, const Panel& panel, const Plot& plot, const std::vector<Symbol>& symbols) {
  const auto for_each_curve = [&](const auto& draw) {
    const double spacing = spacing_of(panel, plot);
    Plot shifted = plot;
    shifted.shift = -spacing * (static_cast<double>(panel.curves.size()) - 1) / 2;
    for (const Curve& curve : panel.curves) {
      // A model may share its label, and so its colour, with the readings that it was fitted to.
      Symbol symbol = *std::ranges::find(symbols, curve.label, &Symbol::label);
      if (curve.modeled) symbol.line.dashes = "5 3";
      symbol.marked = !curve.modeled;
      draw(curve, shifted, symbol);
      shifted.shift += spacing;
    }
  };
  svg.begin_clip({plot.frame.left - 1, plot.frame.top - 1, plot.frame.width + 2, plot.frame.height + 2});
  for_each_curve([&](const Curve& curve, const Plot& own, const Symbol& symbol) {
    draw_intervals(svg, curve, own, symbol.line.stroke);
  });
  if (panel.rule && plot.y.shows(*panel.rule)) {
    const double y = plot.at(1, *panel.rule).y;
    svg.line({{plot.frame.left, y}, {plot.frame.right(), y}},
             {.stroke = colour::kBlack, .opacity = 0.7, .dashes = "3 3"});
  }
  for_each_curve([&](const Curve& curve, const Plot& own, const Symbol& symbol) {
    const std::vector<io::Point> points = points_of(curve, own);
    if (points.size() > 1) svg.line(points, symbol.line);
  });
  svg.end_clip();
  for_each_curve([&](const Curve& curve, const Plot& own, const Symbol& symbol) {
    const std::vector<io::Point> points = points_of(curve, own);
    const size_t stride = points.size() > kMostMarkers ? points.size() / 10 : 1;
    for (size_t i = 0; symbol.marked && i < points.size(); i += stride) {
      if (plot.holds(points[i])) svg.marker(symbol.marker, points[i], kMarkerRadius, symbol.face);
    }
  });
}

}  // namespace

double left_margin_of(const std::vector<Panel>& panels) {
  double widest = 0;
  for (const Panel& panel : panels) {
    if (panel.heat.empty()) widest = std::max(widest, widest_label(y_scale(panel).ticks(kMostTicksUp)));
  }
  return 34 + widest;
}

void draw_panel(io::Svg& svg, const Panel& panel, io::Box cell, double left_margin,
                const std::vector<Symbol>& symbols) {
  std::vector<double> across = values_of(panel, {&Curve::x});
  for (const Tick& mark : panel.x.marks) across.push_back(mark.value);
  const Plot plot{.frame = {cell.left + left_margin, cell.top + 30, cell.width - left_margin - 18, cell.height - 74},
                  .x = {panel.x, across},
                  .y = y_scale(panel)};
  draw_axes(svg, panel, plot, cell);
  draw_curves(svg, panel, plot, symbols);
}

}  // namespace fewread::report
