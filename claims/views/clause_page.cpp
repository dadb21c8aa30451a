#include "claims/views/clause_page.hpp"

#include "claims/clause.hpp"
#include "claims/views/clause_view.hpp"
#include "core/quantities.hpp"

namespace fewread::claims {
namespace {

namespace html = report::html;
using report::Html;

/// Four digits, or as many as it takes for a value not to look like a threshold that it differs from.
std::string value_text(double value, std::optional<double> threshold = {}) {
  if (std::isnan(value)) return "";
  if (std::abs(value) >= 1e4 && std::abs(value) < 1e9 && !threshold) return fmt::format("{:.0f}", value);
  for (int digits = 4;; ++digits) {
    std::string text = fmt::format("{:.{}g}", value, digits);
    if (!threshold || parse_number(text) != threshold || same_number(value, *threshold)) return text;
  }
}

std::string interval_text(const ClauseInterval& interval) {
  if (!(interval.low < interval.high) || same_number(interval.low, interval.high)) return "";
  return fmt::format("{} to {}{}", value_text(interval.low), value_text(interval.high),
                     interval.confidence == 0.95 ? "" : " (" + format_percent(interval.confidence) + ")");
}

/// None where this version cannot read the registered text.
Criteria readable_criteria(const Registration& registration) {
  try {
    return parse_criteria(registration.text, registration.id, io::OpenQuotes::Close);
  } catch (const InputError&) {
    return {};
  }
}

Html test_of(const ClauseGrade& grade) {
  if (grade.test.empty()) return {};
  const char* lead = grade.role == "kill" ? "kills if " : grade.role == "pass" ? "needs " : "";
  return html::element("span", lead, {{"class", "aside"}}) + grade.test;
}

}  // namespace

Html status_badge(const std::string& status) {
  using html::Tone;
  static const std::map<std::string, Tone> tones{
      {"PASS", Tone::Good},      {"CLEAR", Tone::Good},     {"KILL", Tone::Bad},         {"INCONCLUSIVE", Tone::Unsure},
      {"NOT_MET", Tone::Unsure}, {"NO_DATA", Tone::Unsure}, {"UNFINISHED", Tone::Unsure}};
  return html::badge(status, tones.contains(status) ? tones.at(status) : Tone::Plain);
}

Html clauses_of(const Registration& registration, const ReportedRun& run) {
  const RunRecord& record = run.run.record;
  const Criteria criteria = readable_criteria(registration);
  std::vector<ClauseInterval> intervals(record.grade.clauses.size());
  if (run.stored) {
    const studies::StudyResult& result = run.stored->result;
    intervals = clause_intervals(criteria, record.grade, {result.summary, result.instances, record.keys, record.costs});
  }
  std::vector<std::vector<Html>> rows;
  for (const ClauseGrade& grade : record.grade.clauses) {
    const Clause* clause = rows.size() < criteria.clauses.size() ? criteria.clauses[rows.size()].get() : nullptr;
    Html about = html::element("b", grade.id);
    std::optional<double> threshold;
    if (clause != nullptr) {
      const std::vector<std::string> measures = describe_measure(*clause);
      about += measures.size() == 1 ? " " + Html(measures[0]) : html::list({measures.begin(), measures.end()});
      if (clause->comparison && !clause->at_least && !clause->least_groups) threshold = clause->comparison->threshold;
    }
    if (!grade.detail.empty()) about += html::element("div", grade.detail, {{"class", "aside"}});
    rows.push_back({status_badge(grade.status), about, value_text(grade.value, threshold),
                    interval_text(intervals[rows.size()]), test_of(grade)});
  }
  return html::element("div",
                       html::table({{"status"}, {"clause"}, {"value", true}, {"95% interval", true}, {"test"}}, rows),
                       {{"class", "clauses"}});
}

}  // namespace fewread::claims
