
#include <algorithm>
#include <cmath>

#include "core/quantities.hpp"
#include "report/grouping.hpp"
#include "studies/table/study.hpp"

namespace fewread::studies {
namespace {

std::string count_text(double reads) { return fmt::format("{:.{}f}", reads, reads == std::round(reads) ? 0 : 1); }

/// F1 is cut, not rounded, so that 0.897 never reads as the bar.
std::string entry(double reads, double f1) {
  if (std::isnan(reads)) return "-";
  return fmt::format("{} ({:.2f})", f1 >= kF1Bar ? count_text(reads) : "below bar", std::floor(f1 * 100 + 1e-9) / 100);
}

/// The sum of a read column, where every row meets the bar.
std::string total(const Table& summary, const std::vector<size_t>& rows, const std::string& prefix = "") {
  double sum = 0;
  for (const size_t row : rows)
    sum += summary.number(row, prefix + "f1") >= kF1Bar ? summary.number(row, prefix + "reads") : NAN;
  return std::isnan(sum) ? "-" : count_text(sum);
}

std::string ratio(const Table& summary, size_t row) {
  if (std::isnan(summary.number(row, "read_ratio"))) return "-";
  const double low = summary.number(row, "read_ratio_low");
  const double high = summary.number(row, "read_ratio_high");
  return fmt::format("{:.2f}{}", summary.number(row, "read_ratio"),
                     high - low >= 0.005 ? fmt::format(" [{:.2f}, {:.2f}]", low, high) : "");
}

Table block(const Table& summary, const report::RowGroup& noise) {
  Columns columns{{"noise " + format_percent(summary.number(noise.rows[0], "noise")), ColumnType::Text}};
  for (const report::RowGroup& faults : report::group_rows(summary, noise.rows, "faults"))
    columns.push_back({"k = " + faults.value, ColumnType::Text});
  columns.insert(columns.end(), {{"sum", ColumnType::Text}, {"+ calibration", ColumnType::Text}});

  Table table(columns);
  for (const report::RowGroup& method : report::group_rows(summary, noise.rows, "method")) {
    const auto add_line = [&](const std::string& label, const auto& text_of, const std::string& sum,
                              const std::string& calibration) {
      std::vector<Entry> line{label};
      for (const size_t row : method.rows) line.emplace_back(text_of(row));
      line.insert(line.end(), {sum, calibration});
      table.add_row(line);
    };
    const auto reads_by = [&](const std::string& prefix) {
      return [&summary, prefix](size_t row) {
        return entry(summary.number(row, prefix + "reads"), summary.number(row, prefix + "f1"));
      };
    };
    add_line(method.value, reads_by(""), total(summary, method.rows),
             summary.shown(method.rows[0], "calibration_reads"));
    if (phases_differ(summary))
      add_line("  phases", [&](size_t row) { return count_text(summary.number(row, "phases")); }, "", "");
    if (method.value.starts_with("adaptive"))
      add_line("  worst tile", [&](size_t row) { return summary.text(row, "max_reads"); }, "", "");
    if (summary.has_column("published_f1") &&
        std::ranges::any_of(method.rows, [&](size_t row) { return summary.number(row, "published_f1") >= 0; })) {
      add_line("  published", reads_by("published_"), total(summary, method.rows, "published_"), "");
    }
    if (summary.has_column("read_ratio"))
      add_line("  read ratio", [&](size_t row) { return ratio(summary, row); }, "", "");
  }
  return table;
}

}  // namespace

report::Layout lay_out_read_counts(const StudyResult& result) {
  const Table& summary = result.summary;
  std::vector<Table> parts;
  for (const report::RowGroup& noise : report::group_rows(summary, report::all_rows(summary), "noise"))
    parts.push_back(block(summary, noise));
  if (parts.size() > 1) {
    Table sums({{"all cells", ColumnType::Text}, {"sum", ColumnType::Text}});
    for (const report::RowGroup& method : report::group_rows(summary, report::all_rows(summary), "method")) {
      if (total(summary, method.rows) != "-") sums.add_row({method.value, total(summary, method.rows)});
    }
    if (sums.size() > 0) parts.push_back(sums);
  }
  return {{.sentences = {fmt::format(
               "Mean reads to locate k stuck cells, with the F1 reached in brackets. The bar is F1 {}.", kF1Bar)}},
          {.parts = parts}};
}

}  // namespace fewread::studies
