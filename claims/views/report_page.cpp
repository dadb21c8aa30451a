#include "claims/views/report_page.hpp"

#include <algorithm>

#include "claims/views/clause_page.hpp"
#include "claims/views/ledger_view.hpp"
#include "claims/views/report_sections.hpp"
#include "core/text.hpp"
#include "core/version.hpp"

namespace fewread::claims {
namespace {

namespace html = report::html;
using report::Html;

constexpr std::string_view kReportStyle = R"css(
section { margin-top: 3rem; border-top: 2px solid var(--ink); }
section h2 { margin-top: 1rem; overflow-wrap: anywhere; }
section > header { break-inside: avoid; break-after: avoid; }
h2 .badge, h3 .badge { font-size: .85rem; vertical-align: .15em; }
section :is(h2, h3) { word-spacing: .15em; }
.claim { font-size: 1.1rem; }
.tally { display: grid; grid-template-columns: repeat(4, 1fr); gap: .7rem; margin: 1.2rem 0; }
.tally > div { padding: .6rem .9rem .8rem; border: 1px solid var(--rule); border-radius: 6px; }
.tally b { display: block; font-size: 2rem; line-height: 1.3; }
.index { margin: 1.2rem 0; border-top: 1px solid var(--rule); font-size: .9rem; }
.index > div { display: grid; grid-template-columns: 9.5rem 13rem minmax(0, 1fr); gap: .1rem .8rem; padding: .45rem 0;
  align-items: baseline; border-bottom: 1px solid var(--rule); break-inside: avoid; }
.clauses table { width: 100%; }
.clauses td:first-child { width: 7.5rem; }
.clauses td:nth-child(2) { width: 52%; overflow-wrap: anywhere; }
.clauses td:nth-child(2) b { margin-right: .3em; }
.clauses ul { margin: 0; list-style: decimal; }
.clauses th { white-space: nowrap; }
.clauses td:nth-child(3) { font-weight: 600; }
.replication { padding-left: 1rem; border-left: 3px solid var(--rule); }
footer { margin-top: 3rem; border-top: 2px solid var(--ink); }
@media screen and (max-width: 44rem) {
  .tally { grid-template-columns: repeat(auto-fit, minmax(max(9.5rem, 40%), 1fr)); }
  .tally > div { padding-inline: .6rem; }
  .index > div { grid-template-columns: fit-content(50%) minmax(0, 1fr); }
  .index > div > :last-child { grid-column: 1 / -1; }
  .clauses thead, .clauses td:empty { display: none; }
  .clauses :is(table, tbody) { display: block; }
  .clauses tr { display: flex; flex-wrap: wrap; gap: .2rem .9rem; padding: .6rem 0; border-top: 1px solid var(--rule); }
  .clauses tr td { padding: 0; border: 0; }
  .clauses td:nth-child(-n + 2) { width: 100%; }
  .clauses td.n::before { color: var(--quiet); font-weight: 400; content: "value "; }
  .clauses td.n + .n::before { content: "interval "; }
}
)css";

std::string count_of(size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string loose_anchor(size_t index) { return fmt::format("run-{}", index + 1); }

Html verification_of(const ReportContents& contents) {
  if (!contents.problems.empty()) {
    return html::alert(html::heading(2, "Do not rely on this report: its records do not verify") +
                       html::list({contents.problems.begin(), contents.problems.end()}));
  }
  if (!contents.audit) return {};
  const Audit& audit = *contents.audit;
  return html::paragraph(
      html::badge("VERIFIED", html::Tone::Good) +
      fmt::format(" The ledger's chain is whole up to entry {}. Every run's files have their recorded "
                  "hashes, and grading them again gives the recorded verdicts.",
                  audit.entries));
}

Html tally_of(const ReportContents& contents) {
  Html tiles;
  size_t left = contents.claims.size();
  const auto add = [&](size_t count, const std::string& label) {
    tiles += html::element("div", html::element("b", std::to_string(count)) + status_badge(label));
    left -= count;
  };
  const auto count = [&](bool superseded, const char* verdict) {
    return std::ranges::count_if(contents.claims, [&](const auto& one) {
      return one.claim.superseded_by.empty() != superseded && (verdict == nullptr || one.claim.standing() == verdict);
    });
  };
  left -= count(true, nullptr);
  for (const char* verdict : {"PASS", "KILL", "INCONCLUSIVE"}) add(count(false, verdict), verdict);
  add(left, "NO RESULT");
  Html content = html::element("div", tiles, {{"class", "tally"}});
  if (count(true, nullptr) > 0) {
    content += html::paragraph(fmt::format("Superseded, and not counted above: {} in all, with {} PASS and {} KILL.",
                                           count(true, nullptr), count(true, "PASS"), count(true, "KILL")));
  }
  if (contents.claims.size() < contents.all_claims.all.size()) {
    content += html::paragraph(fmt::format("These are {} of the ledger's {} claims. The whole ledger has {}.",
                                           contents.claims.size(), contents.all_claims.all.size(),
                                           tally(contents.all_claims)));
  }
  return content;
}

Html index_of(const ReportContents& contents) {
  Html lines;
  const auto add = [&](const Html& badges, const Html& link, const Html& words) {
    lines +=
        html::element("div", html::element("div", badges) + html::element("div", link) + html::element("div", words)) +
        "\n";
  };
  for (const ReportedClaim& reported : contents.claims) {
    const Claim& claim = reported.claim;
    Html remarks = reported.remarks;
    for (size_t r = 1; r < claim.runs.size(); ++r) {
      if (r == 1) remarks += remarks.empty() ? "replications:" : "; replications:";
      remarks += " " + status_badge(claim.runs[r].record.grade.verdict);
    }
    add(standing_badges(reported),
        contents.brief ? Html(claim.registration.id) : html::link(anchor_of(reported), claim.registration.id),
        claim.registration.claim + (remarks.empty() ? remarks : html::element("div", remarks, {{"class", "aside"}})));
  }
  for (size_t r = 0; r < contents.loose.size(); ++r) {
    const LooseRun& run = contents.loose[r];
    const StoredRun& stored = run.stored;
    const std::vector<std::string>& sentences =
        stored.fault_map.empty() ? stored.result.notes : stored.layout[0].sentences;
    add(loose_badge(run), html::link(loose_anchor(r), run.name),
        html::code(stored.study) + " " + (sentences.empty() ? "" : sentences[0]));
  }
  return html::element("nav", lines, {{"class", "index"}});
}

Html certificates_of(const ReportContents& contents) {
  if (contents.certificates.empty()) return {};
  std::vector<std::vector<Html>> rows;
  for (const FiledCertificate& filed : contents.certificates)
    rows.push_back({std::to_string(filed.entry), filed.time, filed.part, filed.verdict});
  return html::element("section", html::heading(2, "Certificates") +
                                      html::table({{"entry", true}, {"time"}, {"part"}, {"verdict"}}, rows) +
                                      html::note("To save those of one part:") +
                                      ledger_command(contents, {"certify", "--find", "PART", "--out", "DIR"}));
}

Html closing_of(const ReportContents& contents) {
  if (!contents.audit) return {};
  Html content = html::heading(2, "Checking this page") +
                 html::facts({{"Ledger", html::code(contents.ledger.string())},
                              {"Last sound entry's hash", html::code(contents.audit->head)}}) +
                 ledger_command(contents, {"ledger", "verify"});
  const std::vector<std::string>& remarks = contents.audit->remarks;
  if (!remarks.empty()) content += html::list({remarks.begin(), remarks.end()});
  content += html::note("A local ledger cannot prove its own age, or that no other ledger was thrown away.");
  if (contents.whole_ledger)
    content +=
        html::note("A report of one claim, " + html::code("fewread report ID --out DIR") + ", has further figures.");
  return html::element("footer", content);
}

}  // namespace

std::string report_page(const ReportContents& contents) {
  std::vector<std::string> counts;
  if (!contents.claims.empty() || contents.loose.empty())
    counts.push_back(count_of(contents.claims.size(), "registered claim"));
  if (!contents.loose.empty()) counts.push_back(count_of(contents.loose.size(), "run") + " outside the ledger");
  if (!contents.certificates.empty()) counts.push_back(count_of(contents.certificates.size(), "certificate"));
  const std::string scope = (contents.whole_ledger ? "The whole ledger: " : "") + join(counts, " and ");

  Html body = html::heading(1, "fewread report") +
              html::note(fmt::format("{}. Made by fewread {} from stored results.", scope, version())) +
              verification_of(contents);
  if (!contents.claims.empty()) {
    body += tally_of(contents) +
            html::note(
                "Each claim's clauses were registered before its run, and its first finished run counts. KILL: a "
                "kill clause fired. PASS: every pass clause holds and every kill clause is clear. INCONCLUSIVE: "
                "neither. An interval decides a clause only where its test says so.");
  }
  body += index_of(contents);
  if (contents.brief)
    body += html::note("There are too many claims to show each in full. Name the ones that you want.");
  for (const ReportedClaim& claim : contents.brief ? std::span<const ReportedClaim>() : contents.claims)
    body += claim_section(contents, claim);
  for (size_t r = 0; r < contents.loose.size(); ++r) body += loose_section(contents.loose[r], loose_anchor(r));
  return html::page(fmt::format("{}fewread report. {}", contents.problems.empty() ? "" : "UNVERIFIED: ", scope),
                    body + certificates_of(contents) + closing_of(contents), kReportStyle);
}

}  // namespace fewread::claims
