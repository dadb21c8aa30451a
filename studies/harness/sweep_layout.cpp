#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "core/text.hpp"
#include "studies/harness/sweep.hpp"

namespace fewread::studies {
namespace {

/// A view's table with a column for each swept option that it lacks. They follow its first, which names the rows.
Table with_point(const Table& own, const Table& points, size_t point) {
  Columns columns = own.columns();
  std::vector<Entry> values;
  for (const Column& swept : points.columns()) {
    const std::string heading = boost::replace_all_copy(swept.name, "_", "-");
    if (own.has_column(swept.name) || own.has_column(heading)) continue;
    values.emplace_back(point_value(points, point, swept));
    columns.insert(columns.begin() + std::ssize(values), {heading, ColumnType::Text, swept.help});
  }
  Table table(columns);
  for (size_t r = 0; r < own.size(); ++r) {
    std::vector<Entry> row = own.row(r);
    row.insert(row.begin() + 1, values.begin(), values.end());
    table.add_row(row);
  }
  return table;
}

/// The first column names a view's table.
bool alike(const Table& a, const Table& b) { return a.columns()[0].name == b.columns()[0].name; }

/// The rows of both under the columns of either, since a view leaves out a column that has nothing to say.
Table stacked(const Table& upper, const Table& lower) {
  Columns columns = upper.columns();
  auto after = columns.begin();
  for (const Column& column : lower.columns()) {
    auto place = std::ranges::find(columns, column.name, &Column::name);
    if (place == columns.end()) place = columns.insert(after, column);
    if (place->type != column.type) place->type = ColumnType::Text;
    after = place + 1;
  }
  Table table(columns);
  for (const Table* own : {&upper, &lower}) {
    for (size_t r = 0; r < own->size(); ++r) {
      table.add_row(each<Entry>(columns, [&](const Column& column) -> Entry {
        const bool held = own->has_column(column.name);
        if (column.type == ColumnType::Text) return held ? own->shown(r, column.name) : "-";
        return held ? own->number(r, column.name) : NAN;
      }));
    }
  }
  return table;
}

void stack(std::vector<Table>& parts, const Table& more) {
  const auto home = std::ranges::find_if(parts, [&](const Table& part) { return alike(part, more); });
  if (home == parts.end()) return parts.push_back(more);
  *home = stacked(*home, more);
}

bool says(const report::Layout& layout, const std::string& sentence) {
  return std::ranges::any_of(layout, [&](const auto& one) { return std::ranges::count(one.sentences, sentence) > 0; });
}

}  // namespace

report::Layout lay_out_sweep(const StudyView& view, const StudyResult& swept) {
  const Table& points = swept.extras.at(kSweepPoints);
  std::vector<report::Layout> layouts;
  for (const StudyResult& own : results_by_point(swept)) layouts.push_back(view.lay_out(own));

  report::Layout all;
  for (size_t point = 0; point < layouts.size(); ++point) {
    // Each passage joins the next one of its kind, so the order of a single run's report is kept.
    auto next = all.begin();
    for (const report::Passage& own : layouts[point]) {
      const auto same_kind = [&](const report::Passage& other) {
        return other.caption == own.caption && other.parts.empty() == own.parts.empty() &&
               (own.parts.empty() || alike(other.parts[0], own.parts[0]));
      };
      auto home = own.parts.empty() ? next : std::find_if(next, all.end(), same_kind);
      if (home == all.end() || !same_kind(*home))
        home = all.insert(next, {.caption = own.caption, .listed = own.listed});
      for (const Table& part : own.parts) stack(home->parts, with_point(part, points, point));
      for (const std::string& sentence : own.sentences) {
        const bool common = std::ranges::all_of(layouts, [&](const auto& layout) { return says(layout, sentence); });
        if (common && point > 0) continue;
        home->sentences.push_back(common ? sentence : fmt::format("With {}: {}", point_name(points, point), sentence));
      }
      next = home + 1;
    }
  }
  std::erase_if(all, [](const report::Passage& passage) { return passage.parts.empty() && passage.sentences.empty(); });
  return all;
}

}  // namespace fewread::studies
