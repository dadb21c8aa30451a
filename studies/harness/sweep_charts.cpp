#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "core/text.hpp"
#include "report/grouping.hpp"
#include "studies/harness/sweep.hpp"

namespace fewread::studies {
namespace {

/// The item with this key, which is added as `fresh` if there is none.
template <typename T>
T& named(std::vector<T>& items, std::string T::* key, const T& fresh) {
  const auto found = std::ranges::find(items, fresh.*key, key);
  return found != items.end() ? *found : items.emplace_back(fresh);
}

/// One swept option as an axis. Numbers stand at their values, and other entries in the order of their list.
struct SweptAxis {
  SweptAxis(const Table& points, const Column& column)
      : axis{.label = boost::replace_all_copy(column.name, "_", " ")}, mark_of_point(points.size()) {
    const bool numeric = column.type == ColumnType::Real || column.type == ColumnType::Integer;
    std::vector<report::RowGroup> groups = report::group_rows(points, report::all_rows(points), column.name);
    if (numeric)
      std::ranges::sort(groups, {},
                        [&](const report::RowGroup& group) { return points.number(group.rows[0], column.name); });
    for (const report::RowGroup& group : groups) {
      for (const size_t row : group.rows) mark_of_point[row] = axis.marks.size();
      axis.marks.push_back(
          {numeric ? points.number(group.rows[0], column.name) : static_cast<double>(axis.marks.size()),
           point_value(points, group.rows[0], column)});
    }
    axis.logarithmic = axis.marks[0].value > 0 && axis.marks.back().value >= 10 * axis.marks[0].value;
  }

  report::Axis axis;
  std::vector<size_t> mark_of_point;
};

void add_to_curves(report::Chart& chart, const SweptAxis& x, size_t point, const Headline& one) {
  report::Panel& panel =
      named(chart.panels, &report::Panel::title, {.title = one.panel, .x = x.axis, .y = {.label = one.label}});
  report::Curve curve{.label = one.series, .y = std::vector<double>(x.axis.marks.size(), NAN)};
  for (const report::Tick& mark : x.axis.marks) curve.x.push_back(mark.value);
  curve.low = curve.high = curve.y;
  report::Curve& own = named(panel.curves, &report::Curve::label, curve);
  const size_t mark = x.mark_of_point[point];
  own.y[mark] = one.value;
  own.low[mark] = one.low;
  own.high[mark] = one.high;
}

void add_to_heat_maps(report::Chart& chart, const SweptAxis& x, const SweptAxis& y, size_t point,
                      const std::string& rest, const Headline& one) {
  std::vector<std::string> parts{one.series, one.panel, rest};
  std::erase(parts, "");
  const size_t across = x.axis.marks.size();
  report::Panel& panel = named(chart.panels, &report::Panel::title,
                               {.title = join(parts, ", "),
                                .x = x.axis,
                                .y = y.axis,
                                .heat = std::vector<double>(across * y.axis.marks.size(), NAN)});
  panel.heat[y.mark_of_point[point] * across + x.mark_of_point[point]] = one.value;
}

}  // namespace

std::vector<report::Chart> chart_sweep(const StudyView& view, const StudyResult& swept) {
  const Table& points = swept.extras.at(kSweepPoints);
  std::vector<SweptAxis> axes;
  for (const Column& column : points.columns()) axes.emplace_back(points, column);
  const std::string& first = axes[0].axis.label;
  const std::string against = axes.size() == 1 ? first : first + " and " + axes[1].axis.label;
  const std::string suffix = axes.size() == 1 ? "-against-" + points.columns()[0].name : "-heat-map";
  std::vector<report::Chart> charts;
  size_t point = 0;
  for (const StudyResult& own : results_by_point(swept)) {
    for (const Headline& one : view.headlines(own)) {
      if (std::isnan(one.value)) continue;
      report::Chart& chart = named(charts, &report::Chart::name,
                                   {one.metric + suffix, fmt::format("{}, against {}", one.label, against), {}, 3});
      if (axes.size() == 1) {
        add_to_curves(chart, axes[0], point, one);
      } else {
        add_to_heat_maps(chart, axes[0], axes[1], point, point_name(points, point, 2), one);
      }
    }
    ++point;
  }
  return charts;
}

}  // namespace fewread::studies
