#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "report/grouping.hpp"
#include "studies/budget/study.hpp"
#include "studies/loop/sizing.hpp"
#include "studies/loop/study.hpp"

namespace fewread::studies {
namespace {

using Names = std::vector<std::string>;
using Rows = std::vector<size_t>;

bool by_escapes(const Table& summary) { return summary.text(0, "target_kind") == "max-escape"; }

bool by_phases(const Table& summary) {
  return phases_differ(summary) || phases_differ(summary, "full_readout_reads", "full_readout_phases");
}

/// The groups of rows that agree on all of `keys`.
std::vector<Rows> cases(const Table& table, const Names& keys) {
  std::vector<Rows> groups{report::all_rows(table)};
  for (const std::string& key : keys) {
    std::vector<Rows> finer;
    for (const Rows& rows : groups) {
      for (report::RowGroup& group : report::group_rows(table, rows, key)) finer.push_back(std::move(group.rows));
    }
    groups = std::move(finer);
  }
  return groups;
}

std::string describe(const Table& table, size_t row, const Names& keys) {
  Names parts;
  for (const std::string& key : keys) {
    const double value = table.number(row, key);
    if (key == "faults") parts.push_back("k = " + table.text(row, key));
    if (key == "noise") parts.push_back("noise " + format_percent(value));
    if (key == "target")
      parts.push_back(by_escapes(table) ? "escapes at most " + format_percent(value)
                                        : fmt::format("F1 at least {}", value));
  }
  return join(parts, ", ");
}

/// "1.2 us", for a unit that takes the prefixes below one.
std::string with_prefix(double value, std::string_view unit) {
  if (std::isnan(value)) return "-";
  for (const char* prefix : {"", "m", "u", "n", "p"}) {
    if (value >= 0.9995) return fmt::format("{:.4g} {}{}", value, prefix, unit);
    value *= 1000;
  }
  return fmt::format("{:.4g} f{}", value, unit);
}

std::string percent(double share) { return std::isnan(share) ? "-" : fmt::format("{:.4g}%", 100 * share); }

Table budgets(const Table& summary, const Rows& rows) {
  Table table = Table::of_text({"method", "met", "reads", "worst", "+ calibration", "F1", "escapes", "at most",
                                "false alarms", "undecided", "scored", "finds from", "design"});
  for (const size_t row : rows) {
    const auto shown = [&](const char* column) { return summary.shown(row, column); };
    const auto share = [&](const char* column) {
      return summary.has_column(column) ? fmt::format("{:.3g}%", 100 * summary.number(row, column)) : "-";
    };
    table.add_row({shown("method"), summary.number(row, "meets_bar") != 0 ? "yes" : "no", shown("reads"),
                   shown("max_reads"), shown("calibration_reads"), shown("f1"), share("escape_rate"),
                   share("escape_high"), shown("false_alarms"), share("undecided_share"), share("scored_share"),
                   shown("smallest_deviation"), shown("design")});
  }
  return table;
}

/// Only the columns that the chip's options fill.
Table costs(const Table& summary, const Rows& rows) {
  Table table = Table::of_text({"one check", "reads", "phases", "tile time", "chip time", "chip energy",
                                "throughput lost", "chip escapes", "at most", "chip false alarms"});
  const auto add_line = [&](const std::string& label, size_t row, const std::string& prefix, bool met) {
    const auto number = [&](const char* column) { return summary.number(row, prefix + column); };
    table.add_row({label + (met ? "" : " (target missed)"), summary.shown(row, prefix + "reads"),
                   by_phases(summary) ? summary.shown(row, prefix + "phases") : "-",
                   with_prefix(number("tile_seconds"), "s"), with_prefix(number("chip_seconds"), "s"),
                   with_prefix(number("chip_joules"), "J"), percent(number("throughput_lost")),
                   prefix.empty() ? percent(number("chip_escape_rate")) : "-",
                   prefix.empty() ? percent(number("chip_escape_high")) : "-",
                   prefix.empty() ? summary.shown(row, "chip_false_alarms") : "-"});
  };
  for (const size_t row : rows) add_line(summary.text(row, "method"), row, "", summary.number(row, "meets_bar") != 0);
  if (std::ranges::none_of(rows, [&](size_t row) { return summary.text(row, "method") == kFullReadout; }))
    add_line(kFullReadout, rows[0], "full_readout_", summary.number(rows[0], "full_readout_meets_bar") != 0);
  add_line("sufficient condition", rows[0], "sufficient_", true);

  Names filled = table.column_names();
  std::erase_if(filled, [&](const std::string& name) { return table.text(0, name) == "-"; });
  return table.select(filled);
}

Names remarks(const Table& summary, const Rows& rows) {
  Names lines;
  Names beaten;
  for (const size_t row : rows) {
    const std::string method = summary.text(row, "method");
    if (summary.number(row, "meets_bar") == 0)
      lines.push_back(fmt::format("Out of reach for {}: {}.", method, summary.text(row, "reason")));
    if (summary.number(row, "meets_bar") != 0 && summary.has_column("command"))
      lines.push_back(fmt::format("For {} on your own tile: {}", method, summary.text(row, "command")));
    if (summary.number(row, "use_full_readout") != 0 && method != kFullReadout) beaten.push_back(method);
    if (summary.number(row, "throughput_lost") > 1)
      lines.push_back(fmt::format("A check by {} takes longer than the interval between checks.", method));
  }
  if (!beaten.empty()) {
    lines.push_back(fmt::format(
        "Use full readout in place of {}: it meets the target with {} reads{}.", join(beaten, ", "),
        summary.shown(rows[0], "full_readout_reads"),
        by_phases(summary) ? fmt::format(", in {} phases", summary.shown(rows[0], "full_readout_phases")) : ""));
  }
  if (std::isnan(summary.number(rows[0], "sufficient_reads")))
    lines.emplace_back("The sufficient condition does not hold at any read count that was evaluated.");
  return lines;
}

/// A panel for each case of `keys`, with a curve for each method. Rows that miss their target are left out.
std::vector<report::Panel> budget_panels(const Table& table, const Names& keys, const std::string& x,
                                         const std::string& y, report::Panel form) {
  std::vector<report::Panel> panels;
  for (const Rows& rows : cases(table, keys)) {
    form.title = describe(table, rows[0], keys);
    report::Panel& panel = panels.emplace_back(form);
    const auto add_curve = [&](const std::string& label, const Rows& own, const std::string& column, const char* met) {
      std::map<double, double> points;
      for (const size_t row : own) {
        if (table.has_column(met) && table.number(row, met) == 0) continue;
        const double value = table.number(row, column);
        double& best = points.try_emplace(table.number(row, x), value).first->second;
        best = column == "f1" ? std::max(best, value) : std::min(best, value);
      }
      report::Curve& curve = panel.curves.emplace_back(report::Curve{.label = label});
      for (const auto& [across, up] : points) {
        // Designs of several kinds were tried. One that a cheaper design beats would make the curve zigzag.
        if (x == "reads" && !curve.y.empty() && (column == "f1" ? up < curve.y.back() : up > curve.y.back())) continue;
        curve.x.push_back(across);
        curve.y.push_back(up);
      }
    };
    const bool budgeted = table.has_column("sufficient_reads");
    for (const report::RowGroup& method : report::group_rows(table, rows, "method")) {
      if (!budgeted || method.value != kFullReadout) add_curve(method.value, method.rows, y, "meets_bar");
    }
    if (!budgeted) continue;
    add_curve(kFullReadout, rows, "full_readout_reads", "full_readout_meets_bar");
    add_curve("sufficient condition", rows, "sufficient_reads", "");
  }
  return panels;
}

/// Where each layer went, with each method's reads and F1 on it.
Table by_layer(const Table& network, const Table& layers, const Rows& rows) {
  const std::vector<report::RowGroup> methods = report::group_rows(layers, rows, "method");
  Columns columns = network.columns();
  for (const report::RowGroup& method : methods) columns.push_back({method.value, ColumnType::Text});
  Table table(columns);
  for (size_t layer = 0; layer < network.size(); ++layer) {
    std::vector<Entry> entries = network.row(layer);
    for (const report::RowGroup& method : methods) {
      const auto own = std::ranges::find(method.rows, network.text(layer, "layer"),
                                         [&](size_t row) { return layers.text(row, "layer"); });
      entries.emplace_back(own == method.rows.end()
                               ? "-"
                               : fmt::format("{} ({})", layers.shown(*own, "reads"), layers.shown(*own, "f1")));
    }
    table.add_row(entries);
  }
  return table;
}

/// A budget for a network's score has the tables of a loop.
bool is_for_score(const StudyResult& result) { return result.extras.contains(kSearchTable); }

/// For each condition and target: the budgets, what they cost, and why a target was missed.
report::Layout lay_out_budgets(const StudyResult& result) {
  if (is_for_score(result)) return loop_view().lay_out(result);
  const Table& summary = result.summary;
  const Names keys{"faults", "noise", "target"};
  report::Layout layout{
      {.sentences = {
           "Mean reads a tile for each target. \"Finds from\" is the smallest deviation found 95% of "
           "the time, as a share of the largest weight. \"Scored\" is the share of faults that are visible."}}};
  for (const Rows& rows : cases(summary, keys)) {
    layout.push_back({.caption = describe(summary, rows[0], keys), .parts = {budgets(summary, rows)}});
    layout.push_back({.parts = {costs(summary, rows)}});
    layout.push_back({.sentences = remarks(summary, rows), .listed = true});
  }
  if (!result.extras.contains(kLayerTable)) return layout;
  const Table& layers = result.extras.at(kLayerTable);
  for (const Rows& rows : cases(layers, keys)) {
    layout.push_back(
        {.caption = "Reads (and F1) by layer" +
                    (rows.size() < layers.size()
                         ? ", at " + describe(summary, cases(summary, keys)[rows[0] / rows.size()][0], keys)
                         : ""),
         .parts = {by_layer(result.extras.at(kNetworkTable), layers, rows)}});
  }
  return layout;
}

/// Reads against each quantity that was swept, and the calibration curves that the designs were chosen from.
std::vector<report::Chart> chart_budgets(const StudyResult& result) {
  if (is_for_score(result)) return loop_view().chart(result);
  const Table& summary = result.summary;
  const bool escapes = by_escapes(summary);
  const report::Axis reads{.label = "reads", .logarithmic = true};
  const std::map<std::string, std::string> labels{
      {"faults", "stuck cells on a tile"}, {"noise", "read noise"}, {"target", escapes ? "escape limit" : "target F1"}};

  std::vector<report::Chart> charts;
  for (const auto& [swept, label] : labels) {
    const auto [least, most] = std::ranges::minmax(summary.numbers(swept));
    if (least == most) continue;
    Names others{"faults", "noise", "target"};
    std::erase(others, swept);
    const report::Axis across{
        .label = label,
        .logarithmic = least > 0 && most >= 10 * least,
        .marks = report::marks_of(summary, swept, swept == "noise" ? format_percent : report::plain_number)};
    charts.push_back({"reads-against-" + swept, "Reads that meet the target",
                      budget_panels(summary, others, swept, "reads", {.x = across, .y = reads}), 3});
  }
  if (const auto trials = result.extras.find("calibration"); trials != result.extras.end()) {
    report::Panel form{.x = reads, .y = {.label = escapes ? "escape rate" : "F1", .min = 0, .max = 1}};
    if (report::group_rows(summary, report::all_rows(summary), "target").size() == 1)
      form.rule = summary.number(0, "target");
    charts.push_back({"calibration", "The best designs tried on the calibration split",
                      budget_panels(trials->second, {"faults", "noise"}, "reads", escapes ? "escape_rate" : "f1", form),
                      3, !charts.empty()});
  }
  return charts;
}

std::vector<Headline> budget_headlines(const StudyResult& result) {
  if (is_for_score(result)) return loop_view().headlines(result);
  const Table& table = result.summary;
  std::vector<Headline> all;
  for (const size_t row : report::all_rows(table)) {
    for (const auto& [column, label] : {std::pair("reads", "Reads that meet the target"),
                                        {"phases", "Phases that meet the target"},
                                        {"chip_seconds", "Seconds for a check of the chip"},
                                        {"chip_joules", "Joules for a check of the chip"}}) {
      if (column == std::string("phases") && !by_phases(table)) continue;
      all.push_back({column, label, table.text(row, "method"), describe(table, row, {"faults", "noise", "target"}),
                     table.number(row, "meets_bar") != 0 ? table.number(row, column) : NAN});
    }
  }
  return all;
}

}  // namespace

StudyView budget_view() { return {lay_out_budgets, chart_budgets, budget_headlines}; }

}  // namespace fewread::studies
