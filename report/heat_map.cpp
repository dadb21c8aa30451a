#include "report/heat_map.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "report/heading.hpp"

namespace fewread::report {

void draw_heat_map(io::Svg& svg, const Panel& panel, io::Box box, const std::vector<Panel>& all) {
  constexpr double kSize = 11;
  double least = INFINITY;
  double most = -INFINITY;
  for (const Panel& each : all) {
    for (const double value : each.heat)
      std::tie(least, most) = std::pair(std::fmin(least, value), std::fmax(most, value));
  }
  double margin = 0;
  for (const Tick& mark : panel.y.marks) margin = std::max(margin, io::text_width(mark.label, kSize));
  margin = std::min(margin + 34, box.width / 2);
  const io::Box map{box.left + margin, box.top + 30, box.width - margin - 12, box.height - 78};
  const double width = map.width / static_cast<double>(panel.x.marks.size());
  const double height = map.height / static_cast<double>(panel.y.marks.size());
  const double title_size = std::min(12.0, 12 * (box.width - 8) / io::text_width(panel.title, 12));
  svg.text({box.centre().x, box.top + 20}, panel.title, {title_size, io::Anchor::Middle, true});
  svg.text({map.centre().x, map.bottom() + 36}, panel.x.label, {12, io::Anchor::Middle});
  svg.text({box.left + 18, map.centre().y}, panel.y.label, {12, io::Anchor::Middle, false, true});
  const auto fitted = [&](const std::string& text) {
    return io::Lettering{std::min({kSize, height, kSize * (width - 2) / io::text_width(text, kSize)}),
                         io::Anchor::Middle};
  };
  auto value = panel.heat.begin();
  io::Box cell{0, map.bottom() - height, width, height};
  for (const Tick& row : panel.y.marks) {
    svg.text({map.left - 5, cell.centre().y + 4}, row.label, {std::min(kSize, height), io::Anchor::End});
    for (cell.left = map.left; const Tick& column : panel.x.marks) {
      if (&row == panel.y.marks.data())
        svg.text({cell.centre().x, map.bottom() + 16}, column.label, fitted(column.label));
      // The darkest cell stays light enough for black figures.
      const double depth = 0.08 + 0.62 * (most > least ? (*value - least) / (most - least) : 0.5);
      svg.rectangle(cell, std::isnan(*value) ? io::Paint{.stroke = colour::kGrid}
                                             : io::Paint{.fill = colour::kBlue, .stroke = "white", .opacity = depth});
      const std::string figure = std::isnan(*value) ? "-" : fmt::format("{:.{}g}", *value, *value < 999.5 ? 3 : 5);
      svg.text({cell.centre().x, cell.centre().y + 4}, figure, fitted(figure));
      cell.left += width;
      ++value;
    }
    cell.top -= height;
  }
}

}  // namespace fewread::report
