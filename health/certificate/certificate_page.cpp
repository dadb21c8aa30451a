// The tracks differ in frame, typeface and form as well as in colour, so that they stay apart in black and white.
#include "core/text.hpp"
#include "health/certificate/certificate_view.hpp"
#include "health/certificate/certificate_words.hpp"
#include "health/wear/view.hpp"
#include "report/page.hpp"
#include "report/page_results.hpp"

namespace fewread::health {
namespace {

namespace html = report::html;
using report::Html;

constexpr const char* kCertificateStyle = R"css(
h1 { font-size: 1.5rem; }
h1, td, li { overflow-wrap: anywhere; }
.track { margin: 1.5rem 0; padding: 0 1rem .5rem; }
.track > h2 { margin: 0 -1rem .8rem; padding: .5rem 1rem; font-size: 1.1rem; }
.track table { width: 100%; }
.track, .band i { -webkit-print-color-adjust: exact; print-color-adjust: exact; }
.track td:first-child, .track td:nth-child(3) { white-space: nowrap; }
.measured { border: 3px solid var(--ink); }
.measured > h2 { background: var(--ink); color: var(--paper); letter-spacing: .03em; }
.measured samp { font: 700 .95em ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace; }
.measured .members td { white-space: nowrap; }
.measured .gates td:nth-child(3) { white-space: normal; }
.measured small, .modeled small { display: block; color: var(--quiet); }
.modeled { border: 3px dashed var(--unsure); border-radius: 1.2rem; font-family: Georgia, "DejaVu Serif", serif;
  font-style: italic; }
.modeled > h2 { color: var(--unsure); border-bottom: 2px dashed var(--unsure); }
.modeled td { border-bottom-style: dotted; }
.modeled figure { font-family: system-ui, sans-serif; font-style: normal; }
.modeled .panels, .modeled .panels > svg { max-width: 32rem; }
.track h3 { margin: 1rem 0 0; }
.band { display: block; position: relative; min-width: 8rem; height: .8rem; margin-top: .2rem;
  border: 1px dotted var(--quiet); }
.band i { position: absolute; top: 0; bottom: 0; min-width: 3px; border: 1px solid var(--unsure);
  background: repeating-linear-gradient(135deg, var(--unsure) 0 2px, transparent 2px 5px); }
@media screen and (max-width: 40rem) {
  .track :is(.gates, .facts, .bands) thead { display: none; }
  .track :is(.gates, .facts, .bands) tr { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 0 .8rem;
    padding: .3rem 0; border-bottom: 1px solid var(--rule); }
  .track :is(.gates, .facts, .bands) td { padding: 0; border: 0; }
  .track :is(.gates, .facts, .bands) td:nth-child(n + 3) { flex-basis: 100%; text-align: left; font-size: .8rem; }
  .facts td:nth-child(3):not(:empty)::before { content: "limit: "; }
  .bands td:nth-child(3):not(:empty)::before { content: "weight: "; }
}
)css";

Html classed(const char* tag, const char* name, const Html& content) {
  return html::element(tag, content, {{"class", name}});
}

Html small_print(const std::string& words) { return words.empty() ? Html() : html::element("small", words); }

Html sentence_list(const std::vector<std::string>& sentences) {
  return sentences.empty() ? Html() : html::list({sentences.begin(), sentences.end()});
}

html::Tone verdict_tone(const Assessment& part) {
  if (part.disqualified()) return html::Tone::Bad;
  if (part.verdict() == "findings") return html::Tone::Unsure;
  return part.verdict() == "no-findings" ? html::Tone::Good : html::Tone::Plain;
}

std::vector<Html> fact_cells(const Fact& fact) {
  constexpr size_t kHashShown = 12;
  Html value = fact.assessed() || fact.at_least > 0 ? html::element("samp", fact.text()) : Html(fact.text());
  if (fact.basis == Basis::Declared) value = Html(fact.text() + " ") + html::badge("declared", html::Tone::Unsure);
  if (fact.outside_limit) value += Html(" ") + html::badge("outside limit", html::Tone::Bad);
  return {html::element("span", fact.kind->name, {{"title", std::string(fact.kind->meaning)}}), value, fact.limit,
          Html(fact.source.file + " ") + html::code(fact.source.sha256.substr(0, kHashShown)) +
              small_print(fact_remark(fact))};
}

Html measured_tables(const Assessment& part) {
  using enum html::Tone;
  std::vector<std::vector<Html>> gates;
  for (const Gate& gate : part.gates) {
    const html::Tone tone = std::array{Good, Unsure, Plain, Bad}.at(static_cast<size_t>(gate.status));
    gates.push_back({gate.name, html::badge(name_of(gate.status), tone), gate.detail});
  }
  std::vector<std::vector<Html>> facts;
  for (const Fact& fact : part.facts.all()) {
    if (!is_blank(fact) && fact.kind->applies_to(part.kind)) facts.push_back(fact_cells(fact));
  }
  const std::vector<std::string> blank = blank_facts(part);
  return html::heading(3, "Gates") + classed("div", "gates", html::table({{"Gate"}, {"Status"}, {"Detail"}}, gates)) +
         html::heading(3, "Facts") +
         classed("div", "facts", html::table({{"Fact"}, {"Value"}, {"Limit"}, {"Source and its hash"}}, facts)) +
         (blank.empty() ? Html() : html::note("Not assessed: " + join(blank, ", ") + "."));
}

Html band_cell(const std::optional<IndexEstimate>& estimate) {
  if (!estimate) return band_words(estimate);
  const std::string place =
      fmt::format("left: {:.1f}%; right: {:.1f}%", 100 * estimate->low, 100 * (1 - estimate->high));
  return Html(band_words(estimate)) + classed("span", "band", html::element("i", {}, {{"style", place}}));
}

Html modeled_section(const Assessment& part, const std::string& whose) {
  std::vector<std::vector<Html>> rows;
  for (size_t i = 0; i < kSubIndices.size(); ++i) {
    const SubIndex& index = part.condition.parts[i];
    rows.push_back({kSubIndices[i], band_cell(index.estimate),
                    index.estimate ? fmt::format("{:.2f}", index.effective_weight) : "",
                    small_print(sub_index_basis(index))});
  }
  rows.push_back({html::element("b", "condition_index"), band_cell(part.condition.estimate), {}, {}});
  Html body = html::heading(2, "~ Modeled: estimates, which never enter the verdict");
  if (!whose.empty()) body += html::paragraph(whose);
  body += classed("div", "bands", html::table({{"Estimate"}, {"Band"}, {"Weight"}, {"From"}}, rows));
  for (const std::string& sentence : condition_sentences(part.condition)) body += html::note(sentence);
  body += html::heading(3, "Wear trajectory");
  for (const std::string& sentence : remaining_life_sentences(part.remaining_life)) body += html::paragraph(sentence);
  if (const auto& wear = part.remaining_life.projection) {
    body += html::chart(
        chart_wear(wear->trajectory, {"Modeled wear", wear->bound.time, wear->bound.coverage, wear->time_unit}));
  }
  return classed("section", "track modeled", body);
}

Html measured_section(const Html& content) {
  return classed("section", "track measured", html::heading(2, "MEASURED: what the files say") + content);
}

}  // namespace

std::string certificate_page(const Certificate& certificate) {
  const Assessment& whole = certificate.whole;
  const bool several = !certificate.members.empty();

  Html body = html::heading(1, certificate_title(certificate));
  body +=
      html::alert(html::paragraph(html::badge(whole.verdict(), verdict_tone(whole)) + " " + verdict_sentence(whole)) +
                      sentence_list(verdict_reasons(whole)),
                  verdict_tone(whole));
  body += html::paragraph(kCertificateScope) + sentence_list(certificate.remarks);
  body += measured_section(
      (several ? classed("div", "members", html::table(member_table(certificate))) + html::note(kPoolingWords)
               : Html()) +
      measured_tables(whole));
  body += modeled_section(
      whole, several ? "These are of " + certificate.members[certificate.weakest].label() + ", the weakest." : "");
  for (const Assessment& member : certificate.members) {
    body += html::details(fmt::format("{}, {}: {}", member.label(), member.identity(), member.verdict()),
                          measured_section(measured_tables(member)) + modeled_section(member, ""));
  }
  html::Facts inputs;
  for (const auto& [role, source] : certificate.inputs)
    inputs.emplace_back(role, Html(source.file) + Html::trusted("<br>") + html::code(source.sha256));
  body += html::heading(2, "Inputs and their SHA-256") + html::facts(inputs);
  body +=
      html::note(stamp_sentence() + " To check the certificate against these files, in the folder where it was made:");
  body += html::command("fewread certify --replay PATH/certificate.json");
  return html::page(certificate_title(certificate), body, kCertificateStyle);
}

}  // namespace fewread::health
