
#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/quantities.hpp"
#include "core/statistics.hpp"
#include "report/grouping.hpp"
#include "studies/table/study.hpp"

namespace fewread::studies {
namespace {

std::string condition_title(const Table& table, size_t row) {
  return fmt::format("k = {}, noise {}", table.text(row, "faults"), format_percent(table.number(row, "noise")));
}

/// The best F1 at each read count that was tried, where it beats every cheaper one.
report::Curve frontier(const Table& trials, const report::RowGroup& method) {
  std::vector<size_t> rows = method.rows;
  std::ranges::stable_sort(
      rows, {}, [&](size_t row) { return std::pair(trials.number(row, "reads"), -trials.number(row, "f1")); });
  report::Curve curve{.label = method.value};
  for (const size_t row : rows) {
    if (!curve.y.empty() && trials.number(row, "f1") <= curve.y.back()) continue;
    curve.x.push_back(trials.number(row, "reads"));
    curve.y.push_back(trials.number(row, "f1"));
    if (!trials.has_column("f1_high")) continue;
    curve.low.push_back(trials.number(row, "f1_low"));
    curve.high.push_back(trials.number(row, "f1_high"));
  }
  return curve;
}

report::Chart f1_against_reads(report::Chart chart, const Table& trials, const report::Axis& f1) {
  const report::Axis reads{
      .label = "reads", .logarithmic = true, .marks = report::marks_of(trials, "reads", report::plain_number)};
  for (const report::RowGroup& noise : report::group_rows(trials, report::all_rows(trials), "noise")) {
    const std::vector<report::RowGroup> counts = report::group_rows(trials, noise.rows, "faults");
    chart.panels_across = static_cast<int>(std::min<size_t>(counts.size(), 4));
    for (const report::RowGroup& faults : counts) {
      report::Panel panel{.title = condition_title(trials, faults.rows[0]), .x = reads, .y = f1, .rule = kF1Bar};
      if (reads.marks.size() > 1) panel.x.marks.clear();
      for (const report::RowGroup& method : report::group_rows(trials, faults.rows, "method"))
        panel.curves.push_back(frontier(trials, method));
      chart.panels.push_back(std::move(panel));
    }
  }
  return chart;
}

/// The mean reads of each row of the summary, with an interval over the tiles. NaN below the bar.
std::vector<Estimate> read_estimates(const StudyResult& result) {
  const auto key = [](const Table& table, size_t row) {
    return std::tuple(table.text(row, "method"), table.number(row, "noise"), table.number(row, "faults"));
  };
  std::map<std::tuple<std::string, double, double>, Sample> samples;
  for (size_t trial = 0; trial < result.instances.size(); ++trial) {
    Sample& sample = samples[key(result.instances, trial)];
    sample.values.push_back(result.instances.number(trial, "reads"));
    sample.clusters.push_back(std::llround(result.instances.number(trial, "cluster")));
  }
  std::vector<Estimate> estimates;
  for (size_t row = 0; row < result.summary.size(); ++row) {
    const bool met = result.summary.number(row, "meets_bar") != 0;
    estimates.push_back(met ? clustered_mean(samples.at(key(result.summary, row))) : Estimate{NAN, NAN, NAN});
  }
  return estimates;
}

std::vector<Estimate> f1_estimates(const Table& summary) {
  std::vector<Estimate> estimates;
  for (const size_t row : report::all_rows(summary))
    estimates.push_back({summary.number(row, "f1"), summary.number(row, "f1_low"), summary.number(row, "f1_high")});
  return estimates;
}

/// A panel for each noise level, all on one scale. `estimates` go with the summary's rows.
report::Chart against_faults(report::Chart chart, const Table& summary, const std::vector<Estimate>& estimates,
                             report::Panel form) {
  form.x = {.label = "stuck cells on the tile",
            .logarithmic = std::ranges::min(summary.numbers("faults")) > 0,
            .marks = report::marks_of(summary, "faults", report::plain_number)};
  for (const Estimate& estimate : estimates)
    form.y.spans.insert(form.y.spans.end(), {estimate.value, estimate.low, estimate.high});
  for (const report::RowGroup& noise : report::group_rows(summary, report::all_rows(summary), "noise")) {
    report::Panel& panel = chart.panels.emplace_back(form);
    panel.title = "read noise " + format_percent(summary.number(noise.rows[0], "noise"));
    for (const report::RowGroup& method : report::group_rows(summary, noise.rows, "method")) {
      report::Curve& curve = panel.curves.emplace_back(report::Curve{.label = method.value});
      for (const size_t row : method.rows) {
        curve.x.push_back(summary.number(row, "faults"));
        curve.y.push_back(estimates[row].value);
        curve.low.push_back(estimates[row].low);
        curve.high.push_back(estimates[row].high);
      }
    }
  }
  chart.panels_across = 3;
  return chart;
}

/// Reads and F1 against the number of faults, and F1 against reads for the evaluated and the tried designs.
std::vector<report::Chart> chart_read_counts(const StudyResult& result) {
  const Table& summary = result.summary;
  const bool swept = report::group_rows(summary, report::all_rows(summary), "faults").size() > 1;
  std::vector<report::Chart> charts;
  const auto [fewest, most] = std::ranges::minmax(summary.numbers("reads"));
  const report::Axis reads = most > 10 * fewest ? report::Axis{.label = "mean reads", .logarithmic = true}
                                                : report::Axis{.label = "mean reads", .min = 0};
  if (swept && std::ranges::max(summary.numbers("meets_bar")) > 0) {
    charts.push_back(against_faults(
        {"reads-against-faults", fmt::format("Reads to locate the stuck cells, where F1 reaches {}", kF1Bar)}, summary,
        read_estimates(result), {.y = reads}));
  }
  if (swept) {
    charts.push_back(against_faults({"f1-against-faults", "F1 of the evaluated designs, with 95% intervals"}, summary,
                                    f1_estimates(summary), {.y = {.label = "F1"}, .rule = kF1Bar}));
  }
  charts.push_back(f1_against_reads({.name = "f1-against-reads",
                                     .title = "F1 against reads: the evaluated designs, with 95% intervals",
                                     .supplement = swept},
                                    summary, {.label = "F1"}));
  if (const auto trials = result.extras.find("calibration"); trials != result.extras.end()) {
    charts.push_back(f1_against_reads({.name = "calibration",
                                       .title = "F1 against reads: the designs tried on the calibration split",
                                       .supplement = true},
                                      trials->second, {.label = "F1", .min = 0, .max = 1}));
  }
  return charts;
}

std::vector<Headline> table_headlines(const StudyResult& result) {
  const Table& table = result.summary;
  std::vector<Headline> all;
  for (const size_t row : report::all_rows(table)) {
    const std::string method = table.text(row, "method");
    const std::string panel = condition_title(table, row);
    all.push_back({"reads", "Mean reads where F1 reaches 0.9", method, panel,
                   table.number(row, "meets_bar") != 0 ? table.number(row, "reads") : NAN});
    if (phases_differ(table)) {
      all.push_back({"phases", "Mean phases where F1 reaches 0.9", method, panel,
                     table.number(row, "meets_bar") != 0 ? table.number(row, "phases") : NAN});
    }
    all.push_back({"f1", "F1", method, panel, table.number(row, "f1"), table.number(row, "f1_low"),
                   table.number(row, "f1_high")});
  }
  return all;
}

}  // namespace

StudyView table_view() { return {lay_out_read_counts, chart_read_counts, table_headlines}; }

}  // namespace fewread::studies
