#include "report/chart.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

#include "report/heat_map.hpp"
#include "report/panel.hpp"

namespace fewread::report {
namespace {

/// Seven colours against six markers give 42 different pairs, and every second round of markers is hollow and dashed.
Symbol nth_symbol(size_t index, const Curve& curve) {
  using namespace colour;
  constexpr std::array kColours{kBlue, kVermilion, kGreen, kPurple, kOrange, kSky, kBlack};
  constexpr std::array kMarkers{io::Marker::Circle,  io::Marker::Square,       io::Marker::TriangleUp,
                                io::Marker::Diamond, io::Marker::TriangleDown, io::Marker::Cross};
  const char* ink = kColours[index % kColours.size()];
  const bool hollow = index / kMarkers.size() % 2 == 1;
  return {.label = curve.label,
          .marker = kMarkers[index % kMarkers.size()],
          .face = {.fill = hollow ? "white" : ink, .stroke = ink, .width = hollow ? 1.2 : 0.5},
          .line = {.stroke = ink, .width = 1.6, .dashes = hollow || curve.modeled ? "5 3" : ""},
          .marked = !curve.modeled};
}

void check_lengths(const Curve& curve) {
  const size_t band = curve.low.empty() ? 0 : curve.x.size();
  if (curve.y.size() != curve.x.size() || curve.low.size() != band || curve.high.size() != band) {
    throw std::invalid_argument("the coordinates of a curve differ in length");
  }
}

std::vector<Symbol> symbols_of(const std::vector<Panel>& panels) {
  std::vector<Symbol> symbols;
  for (const Panel& panel : panels) {
    for (const Curve& curve : panel.curves) {
      check_lengths(curve);
      if (std::ranges::count(symbols, curve.label, &Symbol::label) == 0)
        symbols.push_back(nth_symbol(symbols.size(), curve));
    }
  }
  return symbols;
}

void draw_any(io::Svg& svg, const Panel& panel, io::Box box, double left_margin, const std::vector<Panel>& all,
              const std::vector<Symbol>& symbols) {
  return panel.heat.empty() ? draw_panel(svg, panel, box, left_margin, symbols) : draw_heat_map(svg, panel, box, all);
}

}  // namespace

std::string draw_chart(const std::string& title, const std::vector<Panel>& panels, int panels_across) {
  const std::vector<Symbol> symbols = symbols_of(panels);
  const int count = static_cast<int>(panels.size());
  const int across = std::clamp(panels_across, 1, std::max(count, 1));
  const int down = (count + across - 1) / across;
  const double left_margin = left_margin_of(panels);
  const Heading heading(title, symbols, across * (left_margin + (across == 1 ? 540 : across == 2 ? 360 : 240)));
  const double width = heading.width() / across;
  const double height = across == 1 ? 380 : across == 2 ? 300 : 270;

  io::Svg svg = heading.start_figure(down * height);
  for (int i = 0; i < count; ++i) {
    const int row = i / across;
    draw_any(svg, panels[i], {i % across * width, heading.height() + row * height, width, height}, left_margin, panels,
             symbols);
  }
  return svg.document();
}

ChartPieces draw_pieces(const std::vector<Panel>& panels) {
  constexpr io::Box kCell{0, 0, 340, 260};  // the text column of a phone
  const std::vector<Symbol> symbols = symbols_of(panels);
  ChartPieces pieces;
  for (const Symbol& symbol : symbols) {
    if (symbol.label.empty()) continue;
    io::Svg svg(kSampleWidth, 12, symbol.label);
    draw_sample(svg, symbol, {0, 6});
    pieces.legend.push_back({symbol.label, svg.document()});
  }
  const double left_margin = left_margin_of(panels);
  for (const Panel& panel : panels) {
    io::Svg svg(kCell.width, kCell.height, panel.title + ": " + panel.y.label + " against " + panel.x.label);
    draw_any(svg, panel, kCell, left_margin, panels, symbols);
    pieces.panels.push_back(svg.document());
  }
  return pieces;
}

}  // namespace fewread::report
