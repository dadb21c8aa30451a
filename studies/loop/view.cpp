#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "report/grouping.hpp"
#include "studies/loop/study.hpp"

namespace fewread::studies {
namespace {

constexpr size_t kMostChecksShown = 12;
/// Or a loss within the sampling error would fill the panel.
constexpr double kLeastPointsShown = 5;

bool varies(const Table& table, const char* column) {
  return report::group_rows(table, report::all_rows(table), column).size() > 1;
}

/// The method, and whatever tells this row's policy from the others.
std::string label_of(const Table& table, size_t row) {
  std::string label = table.text(row, "method");
  if (table.text(row, "correction") != "none") label += " + " + table.text(row, "correction");
  if (varies(table, "noise")) label += ", noise " + format_percent(table.number(row, "noise"));
  if (varies(table, "interval_seconds")) label += ", every " + format_duration(table.number(row, "interval_seconds"));
  if (table.number(row, "read_limit") > 0) label += fmt::format(", {} reads", table.text(row, "read_limit"));
  if (varies(table, "spares")) label += fmt::format(", {} spares", table.text(row, "spares"));
  return label;
}

std::vector<report::RowGroup> policies_in(const Table& summary) {
  std::vector<report::RowGroup> policies;
  for (size_t row = 0; row < summary.size(); ++row) {
    if (row == 0 || summary.number(row, "wave") == 1) policies.push_back({label_of(summary, row)});
    policies.back().rows.push_back(row);
  }
  return policies;
}

std::string spare_unit(const Table& summary) {
  if (!summary.has_column("spare_kind")) return "cells or lines";
  const std::string kind = summary.text(0, "spare_kind");
  return kind == "lines" ? "rows, and as many columns" : kind;
}

/// Those of the columns that hold a number other than 0 somewhere.
std::vector<std::string> telling(const Table& table, std::vector<std::string> names) {
  std::erase_if(names, [&](const std::string& name) {
    return !table.has_column(name) ||
           std::ranges::none_of(table.numbers(name), [](double value) { return std::abs(value) > 0; });
  });
  return names;
}

/// Rows of the table, each after its label.
Table labelled(const Table& table, const std::vector<std::string>& names,
               const std::vector<std::pair<std::string, size_t>>& rows) {
  const Table chosen = table.select(names);
  Columns columns = chosen.columns();
  columns.insert(columns.begin(), {"policy", ColumnType::Text});
  Table result(columns);
  for (const auto& [label, row] : rows) {
    std::vector<Entry> entries{label};
    std::ranges::copy(chosen.row(row), std::back_inserter(entries));
    result.add_row(entries);
  }
  return result;
}

/// A block for each policy with a row for each check, then the spares that are needed and the cheapest policy.
report::Layout lay_out_loop(const StudyResult& result) {
  const Table& summary = result.summary;
  std::vector<std::pair<std::string, size_t>> shown;
  report::Passage sizing;
  for (const report::RowGroup& policy : policies_in(summary)) {
    const size_t step = (policy.rows.size() + kMostChecksShown - 1) / kMostChecksShown;
    for (size_t c = (policy.rows.size() - 1) % step; c < policy.rows.size(); c += step)
      shown.emplace_back(c < step ? policy.value : "", policy.rows[c]);
    const size_t last = policy.rows.back();
    if (std::isnan(summary.number(last, "spares_needed"))) continue;
    sizing.sentences.push_back(fmt::format(
        "{}: each tile needs {} spares ({}), false remaps included; the mean tile uses {}.{}", policy.value,
        summary.text(last, "spares_needed"), spare_unit(summary), summary.shown(last, "spares_used"),
        summary.number(last, "extrapolated") != 0 ? " That tail is extrapolated from the simulated tiles." : ""));
  }
  const std::vector<std::string> columns =
      telling(summary, {"wave", "accuracy", "accuracy_before", "reads", phases_differ(summary) ? "phases" : "",
                        "read_share", "setup_reads", "recall", "undecided_share", "false_remaps", "faults_left",
                        "spares_left", "exhausted_share", "chip_seconds", "chip_joules"});
  report::Layout layout{{.parts = {labelled(summary, columns, shown)}}, sizing};

  const auto swept = result.extras.find("policies");
  if (swept == result.extras.end()) return layout;
  const Table& policies = swept->second;
  shown.clear();
  for (size_t row = 0; row < policies.size(); ++row) shown.emplace_back(label_of(policies, row), row);
  const std::vector<std::string> costs = telling(
      policies, {"worst_loss", "meets_margin", "lifetime_reads", phases_differ(summary) ? "lifetime_phases" : "",
                 "chip_seconds", "chip_joules", "throughput_lost"});
  layout.push_back({.parts = {labelled(policies, costs, shown)}});
  for (const auto& [label, row] : shown) {
    if (policies.number(row, "cheapest") != 0) layout.push_back({.sentences = {fmt::format("Cheapest: {}.", label)}});
  }
  return layout;
}

/// Accuracy, reads, recall and spares left against time.
std::vector<report::Chart> chart_loop(const StudyResult& result) {
  const Table& summary = result.summary;
  const report::Axis time =
      varies(summary, "age_seconds")
          ? report::Axis{.label = "years"}
          : report::Axis{.label = "wave", .marks = report::marks_of(summary, "wave", report::plain_number)};
  const bool timed = time.marks.empty();
  const std::map<std::string, std::pair<std::string, std::string>> words{
      {"accuracy", {"accuracy, with 95% intervals; dashed: as programmed", "percent"}},
      {"reads", {"reads of a check", "reads a tile"}},
      {"recall", {"recall", "share of the new visible faults"}},
      {"spares_left", {"spares left on a tile", spare_unit(summary)}}};
  std::vector<report::Panel> panels;
  for (const std::string& name : telling(summary, {"accuracy", "reads", "recall", "spares_left"})) {
    const auto [title, unit] = words.at(name);
    report::Panel panel{.title = title, .x = time, .y = {.label = unit, .logarithmic = name == "reads"}};
    if (name == "recall") panel.y.spans = {0.8, 1};  // or one miss in a thousand would fill the panel
    for (const report::RowGroup& policy : policies_in(summary)) {
      report::Curve curve{.label = policy.value};
      for (const size_t row : policy.rows) {
        if (std::isnan(summary.number(row, name))) continue;
        curve.x.push_back(timed ? summary.number(row, "age_seconds") / kSecondsPerYear : summary.number(row, "wave"));
        curve.y.push_back(summary.number(row, name));
        if (name != "accuracy") continue;
        // The interval is that of the difference from the programmed network, on the same images.
        const double loss = summary.number(row, "accuracy_loss");
        const double width = summary.number(row, "accuracy_loss_high") - loss;
        curve.low.push_back(curve.y.back() - width);
        curve.high.push_back(curve.y.back() + width);
        panel.rule = curve.y.back() + loss;
        panel.y.spans = {*panel.rule - kLeastPointsShown, *panel.rule};
      }
      panel.curves.push_back(std::move(curve));
    }
    panels.push_back(std::move(panel));
  }
  if (panels.empty()) return {};
  return {{"life", "A chip's life: means over tiles, at each check", panels, 2}};
}

std::vector<Headline> loop_headlines(const StudyResult& result) {
  std::vector<Headline> all;
  for (const report::RowGroup& policy : policies_in(result.summary)) {
    for (const auto& [column, label] : {std::pair("accuracy", "Accuracy in percent"),
                                        {"reads", "Reads of a tile"},
                                        {"faults_left", "Visible faults left on a tile"},
                                        {"spares_needed", "Spares that a tile needs"}})
      all.push_back(
          {column, label, policy.value, "at the last check", result.summary.number(policy.rows.back(), column)});
  }
  return all;
}

}  // namespace

StudyView loop_view() { return {lay_out_loop, chart_loop, loop_headlines}; }

}  // namespace fewread::studies
