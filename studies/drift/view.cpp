#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "report/grouping.hpp"
#include "studies/drift/study.hpp"

namespace fewread::studies {
namespace {

/// Points of accuracy. An uncorrected network loses tens, which would flatten the differences between corrections.
constexpr double kDeepestLossShown = -10;

bool has_accuracy(const Table& table) { return !std::isnan(table.number(0, "accuracy")); }

/// Of another kind.
bool has_score(const Table& table) { return table.number(0, "images") > 0 && !has_accuracy(table); }

std::string label_of(const Table& table, const report::RowGroup& method) {
  return method.value + (table.number(method.rows[0], "oracle") != 0 ? " (oracle)" : "");
}

Table by_age(const Table& means, const std::function<std::string(size_t)>& cell) {
  const std::vector<report::RowGroup> methods = report::group_rows(means, report::all_rows(means), "method");
  Columns columns{{"method", ColumnType::Text}};
  for (const size_t row : methods[0].rows)
    columns.push_back({format_duration(means.number(row, "age_seconds")), ColumnType::Text});
  Table table(columns);
  for (const report::RowGroup& method : methods) {
    std::vector<Entry> entries{label_of(means, method)};
    for (const size_t row : method.rows) entries.emplace_back(cell(row));
    table.add_row(entries);
  }
  return table;
}

/// The most at any age.
Table costs(const Table& means) {
  Table table({{"method", ColumnType::Text},
               {"reads a tile", ColumnType::Real, "", 1},
               {"at programming", ColumnType::Real, "", 1},
               {"extra passes", ColumnType::Integer},
               {"digital fraction", ColumnType::Real, "", 4},
               {"phases a tile", ColumnType::Real, "", 1}});
  const bool by_phases = phases_differ(means, "reads_per_tile", "phases_per_tile");
  for (const report::RowGroup& method : report::group_rows(means, report::all_rows(means), "method")) {
    std::vector<Entry> entries{label_of(means, method)};
    for (const char* column : {"reads_per_tile", "programming_reads_per_tile", "extra_passes", "digital_fraction",
                               by_phases ? "phases_per_tile" : "reads_per_tile"}) {
      double most = 0;
      for (const size_t row : method.rows) most = std::max(most, means.number(row, column));
      entries.emplace_back(most);
    }
    table.add_row(entries);
  }
  std::vector<std::string> shown = table.column_names();
  if (!by_phases) shown.pop_back();
  return table.select(shown);
}

/// A panel for each scenario, with a curve for each method.
std::vector<report::Panel> age_panels(const Table& table, const std::string& column, report::Panel form) {
  form.x = {.label = "age",
            .logarithmic = std::ranges::min(table.numbers("age_seconds")) > 0,
            .marks = report::marks_of(table, "age_seconds", format_duration)};
  std::vector<report::Panel> panels;
  for (const report::RowGroup& scenario : report::group_rows(table, report::all_rows(table), "scenario")) {
    report::Panel& panel = panels.emplace_back(form);
    panel.title = scenario.value;
    for (const report::RowGroup& method : report::group_rows(table, scenario.rows, "method")) {
      report::Curve& curve = panel.curves.emplace_back(report::Curve{.label = label_of(table, method)});
      for (const size_t row : method.rows) {
        curve.x.push_back(table.number(row, "age_seconds"));
        curve.y.push_back(table.number(row, column));
        if (!table.has_column(column + "_low")) continue;
        curve.low.push_back(table.number(row, column + "_low"));
        curve.high.push_back(table.number(row, column + "_high"));
      }
    }
  }
  return panels;
}

report::Chart accuracy_change_chart(const Table& means) {
  report::Chart chart{"accuracy-change", "Accuracy above the programmed network's, with 95% intervals"};
  report::Axis points{.label = "points of accuracy"};
  const auto [worst, best] = std::ranges::minmax(means.numbers("accuracy_change"));
  const bool several_ages = report::group_rows(means, report::all_rows(means), "age_seconds").size() > 1;
  if (several_ages && worst < kDeepestLossShown && best > kDeepestLossShown) {
    points.min = kDeepestLossShown;
    points.label += fmt::format(", cut at {}", kDeepestLossShown);
  }
  chart.panels = age_panels(means, "accuracy_change", {.y = points, .rule = 0});
  return chart;
}

/// Methods down and ages across, as means over the scenarios.
report::Layout lay_out_drift(const StudyResult& result) {
  const Table& means = result.extras.at(kScenarioMeans);
  const size_t scenarios = report::group_rows(result.summary, report::all_rows(result.summary), "scenario").size();
  report::Layout layout{{.sentences = {scenarios == 1 ? fmt::format("Scenario {}.", means.text(0, "scenario"))
                                                      : fmt::format("Means over {} scenarios.", scenarios)}}};
  const auto add = [&](const std::string& caption, const Table& table) {
    layout.push_back({.caption = caption, .parts = {table}});
  };
  const auto beside = [&](const char* first, const char* second) {
    return by_age(means, [&](size_t row) {
      return means.shown(row, first) + (means.has_column(second) ? " (" + means.shown(row, second) + ")" : "");
    });
  };

  if (has_accuracy(means)) {
    const bool converters = means.text(0, "mode") == "converters";
    add(fmt::format("Percent accuracy {}{}", converters ? "with converters at inference" : "in weight space",
                    means.has_column("published_accuracy") ? " (published, in weight space)" : ""),
        beside("accuracy", "published_accuracy"));
    add("Points above programmed (95% paired interval)", by_age(means, [&](size_t row) {
          return fmt::format("{} ({} to {})", means.shown(row, "accuracy_change"),
                             means.shown(row, "accuracy_change_low"), means.shown(row, "accuracy_change_high"));
        }));
    if (converters) {
      add("Percent accuracy in weight space (the change with converters)",
          beside("weight_space_accuracy", "accuracy_gap"));
    }
  }
  if (has_score(means)) {
    add(fmt::format("The {}; with the exact weights it is {}", means.text(0, "score_name"),
                    means.shown(0, "score_digital")),
        beside("score", ""));
    add("How much worse than programmed (95% paired interval)", by_age(means, [&](size_t row) {
          return fmt::format("{} ({} to {})", means.shown(row, "score_loss"), means.shown(row, "score_loss_low"),
                             means.shown(row, "score_loss_high"));
        }));
  }
  add("Weight error, as a share of the weights' norm", beside("weight_error", ""));
  add("Costs", costs(means));
  if (result.extras.contains(kNetworkTable)) add("The network's layers", result.extras.at(kNetworkTable));
  if (std::ranges::max(means.numbers("oracle")) > 0) {
    layout.push_back(
        {.sentences = {
             "An oracle sees the truth or keeps the digital weights at inference, so it cannot be deployed."}});
  }
  return layout;
}

/// Accuracy, its change with intervals, and the weight error against age.
std::vector<report::Chart> chart_drift(const StudyResult& result) {
  const Table& means = result.extras.at(kScenarioMeans);
  std::vector<report::Chart> charts;
  if (has_accuracy(means)) {
    const report::Panel form{.y = {.label = fmt::format("accuracy in % ({})", means.text(0, "mode"))}};
    const bool one_age = report::group_rows(means, report::all_rows(means), "age_seconds").size() == 1;
    charts.push_back({"accuracy", "Accuracy under drift", age_panels(means, "accuracy", form), 1, one_age});
    charts.push_back(accuracy_change_chart(means));
    if (result.summary.size() > means.size()) {
      charts.push_back(
          {"accuracy-by-scenario", "Accuracy in each scenario", age_panels(result.summary, "accuracy", form), 4, true});
    }
  }
  if (has_score(means)) {
    const report::Panel form{
        .y = {.label = means.text(0, "score_name"), .logarithmic = std::ranges::min(means.numbers("score")) > 0}};
    charts.push_back({"score", "The score under drift", age_panels(means, "score", form)});
  }
  charts.push_back({"weight-error", "Weight error under drift",
                    age_panels(means, "weight_error", {.y = {.label = "share of the weights' norm"}}), 1,
                    has_accuracy(means)});
  return charts;
}

std::vector<Headline> drift_headlines(const StudyResult& result) {
  const Table& means = result.extras.at(kScenarioMeans);
  std::vector<Headline> all;
  for (const size_t row : report::all_rows(means)) {
    for (const auto& [column, label] :
         {std::pair("accuracy", "Accuracy in percent"), {"score", "Score"}, {"weight_error", "Weight error"}}) {
      if (column == std::string("score") && !has_score(means)) continue;
      all.push_back({column, label, label_of(means, {means.text(row, "method"), {row}}),
                     "age " + format_duration(means.number(row, "age_seconds")), means.number(row, column)});
    }
  }
  return all;
}

}  // namespace

StudyView drift_view() { return {lay_out_drift, chart_drift, drift_headlines}; }

}  // namespace fewread::studies
