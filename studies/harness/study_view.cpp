#include "studies/harness/study_view.hpp"

#include "io/table_text.hpp"
#include "studies/harness/sweep.hpp"

namespace fewread::studies {

report::Layout lay_out_study(const StudyView& view, const StudyResult& result) {
  return result.extras.contains(kSweepPoints) ? lay_out_sweep(view, result) : view.lay_out(result);
}

std::vector<report::Chart> chart_study(const StudyView& view, const StudyResult& result) {
  return result.extras.contains(kSweepPoints) ? chart_sweep(view, result) : view.chart(result);
}

std::string format_study(const StudyView& view, const StudyResult& result, std::string_view format) {
  if (format == "csv" || format == "json") return format_table(result.summary, format);
  report::Layout layout = lay_out_study(view, result);
  layout.push_back({.sentences = result.notes});
  return report::format_layout(layout, format);
}

TextMap draw_study(const StudyView& view, const StudyResult& result) {
  TextMap figures;
  for (const report::Chart& chart : chart_study(view, result))
    figures[chart.name + ".svg"] = report::draw_chart(chart.title, chart.panels, chart.panels_across);
  return figures;
}

}  // namespace fewread::studies
