#include <algorithm>
#include <cmath>
#include <set>

#include "core/quantities.hpp"
#include "report/grouping.hpp"
#include "studies/loop/policy_choice.hpp"
#include "studies/loop/sizing.hpp"
#include "studies/loop/study.hpp"

namespace fewread::studies {
namespace {

constexpr size_t kMostChecksShown = 12;
/// Or a loss within the sampling error would fill the panel.
constexpr double kLeastPointsShown = 5;

bool varies(const Table& table, const char* column) {
  return table.has_column(column) && report::group_rows(table, report::all_rows(table), column).size() > 1;
}

/// The method, and whatever tells this row's policy from the others.
std::string label_of(const Table& table, size_t row) {
  std::string label = table.text(row, "method");
  if (table.text(row, "correction") != "none") label += " + " + table.text(row, "correction");
  if (varies(table, "noise")) label += ", noise " + format_percent(table.number(row, "noise"));
  if (varies(table, "interval_seconds")) label += ", every " + format_duration(table.number(row, "interval_seconds"));
  if (table.number(row, "read_limit") > 0) label += fmt::format(", {} reads", table.text(row, "read_limit"));
  const std::string repair = table.has_column("repair") ? table.text(row, "repair") : "spares";
  const bool idle = table.text(row, "method") == kNoMethod && repair == "none";
  if (repair != "spares" && !idle) label += repair == "none" ? ", no repair" : ", " + repair;
  const auto is_swept = [&](const char* column, const char* of_repair) {
    std::set<std::string> values;
    for (size_t r = 0; r < table.size() && repair.find(of_repair) != std::string::npos; ++r) {
      if (!table.has_column("repair") || table.text(r, "repair") == repair) values.insert(table.text(r, column));
    }
    return values.size() > 1;
  };
  if (is_swept("spares", "spares")) label += fmt::format(", {} spares", table.text(row, "spares"));
  if (is_swept("patch_limit", "patch")) label += fmt::format(", {} patches", table.text(row, "patch_limit"));
  if (varies(table, "programming")) label += ", " + table.text(row, "programming");
  if (varies(table, "spending") && table.text(row, "spending") == "harm") label += ", by harm";
  return label;
}

std::vector<report::RowGroup> policies_in(const Table& summary) {
  std::vector<report::RowGroup> policies;
  for (size_t row = 0; row < summary.size(); ++row) {
    if (row == 0 || summary.number(row, "wave") == (summary.has_column("checks") ? summary.number(row, "checks") : 1))
      policies.push_back({label_of(summary, row)});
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

bool has_other_score(const Table& summary) {
  return summary.has_column("score_name") && !summary.text(0, "score_name").empty() &&
         summary.text(0, "score_name") != "accuracy";
}

Table labelled(const Table& table, const std::vector<std::string>& names) {
  std::vector<std::pair<std::string, size_t>> rows;
  for (size_t row = 0; row < table.size(); ++row) rows.emplace_back(label_of(table, row), row);
  return labelled(table, names, rows);
}

/// Where each layer went, and how it fared under one policy.
report::Passage lay_out_layers(const Table& network, const Table& layers, const std::string& policy) {
  const Table measures =
      layers.select(telling(layers, {"reads", "recall", "faults_left", "patches_used", "weight_error"}));
  std::map<std::string, size_t> rows;
  for (size_t row = 0; row < layers.size(); ++row) {
    if (label_of(layers, row) == policy) rows[layers.text(row, "layer")] = row;
  }
  Table table(joined({network.columns(), measures.columns()}));
  for (size_t row = 0; row < network.size(); ++row) {
    const auto own = rows.find(network.text(row, "layer"));
    table.add_row(joined({network.row(row), own != rows.end() ? measures.row(own->second)
                                                              : std::vector<Entry>(measures.columns().size(), NAN)}));
  }
  return {.caption = "The layers under " + policy, .parts = {table}};
}

/// The recommendation, and what each policy loses and costs.
report::Layout lay_out_choice(const StudyResult& result, std::string& chosen) {
  const Table& policies = result.extras.at(kPolicyTable);
  report::Passage opening;
  if (const auto said = result.extras.find(kRecommendation); said != result.extras.end()) {
    for (size_t row = 0; row < said->second.size(); ++row)
      opening.sentences.push_back(said->second.text(row, "sentence"));
  }
  const std::vector<std::string> costs =
      telling(policies, {"worst_loss", "worst_loss_high", "meets_margin", "lifetime_reads", "lifetime_writes",
                         phases_differ(result.summary) ? "lifetime_phases" : "", "chip_seconds", "chip_joules",
                         "throughput_lost"});
  report::Layout layout{opening, {.parts = {labelled(policies, costs)}}};
  for (size_t row = 0; row < policies.size() && policies.size() > 1; ++row) {
    if (policies.number(row, "cheapest") == 0) continue;
    chosen = label_of(policies, row);
    layout.push_back({.sentences = {fmt::format("Cheapest: {}.", chosen)}});
  }
  if (const auto search = result.extras.find(kSearchTable); search != result.extras.end())
    layout.push_back(
        {.caption = "What was tried", .parts = {labelled(search->second, {"worst_loss_high", "served", "price"})}});
  return layout;
}

/// A block for each policy with a row for each check, after any recommendation; then the spares, and the layers.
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
  const bool other = has_other_score(summary);
  const bool acts = !telling(summary, {"writes", "patches_used", "setup_writes"}).empty();
  // Where faults may wait for many checks, or the controller is priced, the whole life says more than one check.
  const bool whole = result.extras.contains("faults") ||
                     (summary.has_column("checks") && std::ranges::max(summary.numbers("checks")) > 1);
  const auto only_if = [](bool shows, const char* name) { return shows ? name : ""; };
  const std::vector<std::string> columns =
      telling(summary, {"wave",
                        "accuracy",
                        "accuracy_before",
                        only_if(other, "score"),
                        only_if(other, "score_before"),
                        only_if(!telling(summary, {"score_loss_high"}).empty(), "score_loss"),
                        "score_loss_high",
                        "reads",
                        only_if(phases_differ(summary), "phases"),
                        only_if(!acts, "read_share"),
                        "setup_reads",
                        "recall",
                        "undecided_share",
                        "false_remaps",
                        "faults_left",
                        "spares_left",
                        "patches_used",
                        "writes",
                        "exhausted_share",
                        only_if(acts || result.extras.contains(kNetworkTable), "weight_error"),
                        "chip_seconds",
                        "chip_joules"});
  std::string chosen = label_of(summary, summary.size() - 1);
  report::Layout layout = result.extras.contains(kPolicyTable) ? lay_out_choice(result, chosen) : report::Layout();
  layout.insert(layout.end(), {{.parts = {labelled(summary, columns, shown)}}, sizing});
  if (whole || !telling(summary, {"chip_watts"}).empty()) {
    shown.clear();
    for (const report::RowGroup& policy : policies_in(summary)) shown.emplace_back(policy.value, policy.rows.back());
    layout.push_back(
        {.caption = "Over the whole life",
         .parts = {labelled(summary,
                            telling(summary, {"found_share", "checks_to_find", "repair_seconds", "faults_live",
                                              "controller_bytes", "controller_operations", "chip_watts"}),
                            shown)}});
  }
  if (result.extras.contains(kNetworkTable))
    layout.push_back(lay_out_layers(result.extras.at(kNetworkTable), result.extras.at(kLayerTable), chosen));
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
      {"score",
       {"score, with 95% intervals; dashed: as programmed",
        has_other_score(summary) ? summary.text(0, "score_name") : ""}},
      {"patches_used", {"patches in use", "on a tile"}},
      {"reads", {"reads of a check", "reads a tile"}},
      {"recall", {"recall", "share of the new visible faults"}},
      {"found_share", {"faults found so far", "share of the visible faults"}},
      {"spares_left", {"spares left on a tile", spare_unit(summary)}}};
  // Where checks are so frequent that most meet no new fault, one check's recall is mostly chance.
  const bool frequent = summary.has_column("found_share") && mean(summary.numbers("new_faults")) < 0.5;
  std::vector<report::Panel> panels;
  for (const std::string& name :
       telling(summary, {"accuracy", has_other_score(summary) ? "score" : "", "reads",
                         frequent ? "found_share" : "recall", "spares_left", "patches_used"})) {
    const auto [title, unit] = words.at(name);
    report::Panel panel{.title = title, .x = time, .y = {.label = unit, .logarithmic = name == "reads"}};
    if (name == "score") {
      panel.y.logarithmic = std::ranges::none_of(summary.numbers(name), [](double score) { return score <= 0; });
      panel.rule = summary.number(0, "score_programmed");
    }
    if (name == "recall") panel.y.spans = {0.8, 1};  // or one miss in a thousand would fill the panel
    for (const report::RowGroup& policy : policies_in(summary)) {
      report::Curve curve{.label = policy.value};
      for (const size_t row : policy.rows) {
        if (std::isnan(summary.number(row, name))) continue;
        curve.x.push_back(timed ? summary.number(row, "age_seconds") / kSecondsPerYear : summary.number(row, "wave"));
        curve.y.push_back(summary.number(row, name));
        if (name == "score" && !std::isnan(summary.number(row, "score_loss_high"))) {
          const double sign =
              (curve.y.back() - summary.number(row, "score_programmed")) * summary.number(row, "score_loss") < 0 ? -1
                                                                                                                 : 1;
          const auto [low, high] =
              std::minmax({summary.number(row, "score_programmed") + sign * summary.number(row, "score_loss_low"),
                           summary.number(row, "score_programmed") + sign * summary.number(row, "score_loss_high")});
          curve.low.push_back(low);
          curve.high.push_back(high);
        }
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
                                        {has_other_score(result.summary) ? "score" : "", "Score"},
                                        {"reads", "Reads of a tile"},
                                        {"faults_left", "Visible faults left on a tile"},
                                        {"spares_needed", "Spares that a tile needs"}}) {
      if (!result.summary.has_column(column)) continue;
      all.push_back(
          {column, label, policy.value, "at the last check", result.summary.number(policy.rows.back(), column)});
    }
  }
  return all;
}

}  // namespace

StudyView loop_view() { return {lay_out_loop, chart_loop, loop_headlines}; }

}  // namespace fewread::studies
