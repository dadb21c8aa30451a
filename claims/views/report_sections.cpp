#include "claims/views/report_sections.hpp"

#include <algorithm>

#include "claims/views/clause_page.hpp"
#include "core/shell_line.hpp"
#include "core/text.hpp"
#include "report/page_results.hpp"

namespace fewread::claims {
namespace {

namespace html = report::html;
using report::Html;

/// "2026-01-31 09:00:00 UTC".
std::string readable_time(const std::string& stamp) {
  return stamp.size() == 20 && stamp.ends_with('Z') ? stamp.substr(0, 10) + " " + stamp.substr(11, 8) + " UTC" : stamp;
}

Html listing(const TextMap& pairs) {
  html::Facts lines;
  for (const auto& [name, value] : pairs) lines.emplace_back(name, html::code(value));
  return html::facts(lines);
}

Html results_of(const StoredRun& run, bool with_supplements) {
  Html charts;
  Html supplements;
  for (const report::Chart& one : run.charts) {
    if (with_supplements || !one.supplement) (one.supplement ? supplements : charts) += html::chart(one);
  }
  if (!run.fault_map.empty()) charts += html::figure(run.fault_map);
  Html content = html::heading(3, "Results");
  if (!run.result.notes.empty()) content += html::note(join(run.result.notes, " "));
  content += html::layout(run.layout) + html::element("div", charts, {{"class", "charts"}});
  return supplements.empty() ? content : content + html::details("More figures", supplements);
}

Html repetition_of(const StoredRun& run) {
  const RepeatCommand repeat = repeat_command(run);
  Html content = html::command(repeat.line);
  if (!repeat.refusal.empty())
    content += html::note("The command that made this page would not take that line, so the run needs other code: " +
                          repeat.refusal);
  content += html::details("Every setting", listing(run.settings));
  return run.inputs.empty() ? content : content + html::details("SHA-256 of the input files", listing(run.inputs));
}

Html provenance_of(const ReportedRun& reported) {
  const FinishedRun& run = reported.run;
  return html::facts({{"Result", fmt::format("entry {}, {}", run.entry, readable_time(run.time))},
                      {"Seed", html::code(std::to_string(run.seed))},
                      {"Code", "fewread " + run.record.version + ", commit " + html::code(run.record.commit) + ", " +
                                   run.record.vector_level},
                      {"Folder", html::code(reported.folder.string())}});
}

Html recorded_run(const ReportContents& contents, const Claim& claim, const ReportedRun& run) {
  Html content;
  if (!run.problem.empty()) {
    content +=
        html::alert(html::paragraph(html::element("b", "This run does not verify: ") + run.problem +
                                    ". Its clauses are shown as the ledger has them, and its tables are left out."));
  }
  content += clauses_of(claim.registration, run);
  if (run.stored) content += results_of(*run.stored, !contents.whole_ledger);
  if (claim.registration.outside()) {
    return content + html::heading(3, "How it was obtained") +
           html::paragraph(
               "The table was measured outside fewread, and submitted. The ledger vouches only that it has not changed "
               "since.") +
           html::facts({{"Submitted", fmt::format("entry {}, {}", run.run.entry, readable_time(run.run.time))},
                        {"Folder", html::code(run.folder.string())}});
  }
  content += html::heading(3, "How it was obtained") + provenance_of(run) +
             html::note("To run it again and compare every number:") +
             ledger_command(contents, {"ledger", "reproduce", std::to_string(run.run.entry)});
  return run.stored ? content + html::note("The same study and seed, outside the ledger:") + repetition_of(*run.stored)
                    : content;
}

Html replications_of(const ReportContents& contents, const ReportedClaim& reported) {
  Html content;
  for (size_t r = 1; r < reported.runs.size(); ++r) {
    const ReportedRun& run = reported.runs[r];
    const Html body = recorded_run(contents, reported.claim, run);
    content +=
        html::heading(
            3, fmt::format("{} {} ", reported.claim.registration.outside() ? "Further submission" : "Replication", r) +
                   status_badge(run.run.record.grade.verdict)) +
        html::note(reported.claim.registration.outside() ? "The counted submission's verdict stands."
                   : run.run.replication == 0 ? "Another clone's first run. The counted run's verdict stands."
                                              : "A later run with another seed. The counted run's verdict stands.");
    content +=
        html::element("div", run.stored || !run.problem.empty() ? body : html::details("Its clauses and seed", body),
                      {{"class", "replication"}});
  }
  return content;
}

Html claim_link(const ReportContents& contents, const std::string& id) {
  const Claim* claim = contents.all_claims.find(id);
  if (claim == nullptr) return id;
  const auto shown =
      std::ranges::find(contents.claims, id, [](const auto& other) { return other.claim.registration.id; });
  return (shown == contents.claims.end() ? Html(id) : html::link(anchor_of(*shown), id)) + " " +
         status_badge(claim->standing());
}

Html history_of(const ReportContents& contents, const Claim& claim) {
  const Registration& own = claim.registration;
  std::vector<std::string> starts;
  for (const auto& [entry, start] : claim.unfinished)
    starts.push_back(fmt::format("entry {} (seed {})", entry.number, start.seed));
  return html::facts({{"Registered", fmt::format("entry {}, {}{}", claim.entry.number, readable_time(claim.entry.time),
                                                 own.timestamp.empty() ? "" : ", with a timestamp token")},
                      {"Replicates", own.replicates},
                      {"Supersedes", claim_link(contents, own.supersedes)},
                      {"Superseded by", claim_link(contents, claim.superseded_by)},
                      {"Started and never finished", join(starts, ", ")}});
}

}  // namespace

Html standing_badges(const ReportedClaim& claim) {
  const Html standing = status_badge(claim.claim.standing());
  return claim.verifies() ? standing : standing + " " + html::badge("UNVERIFIED", html::Tone::Bad);
}

std::string anchor_of(const ReportedClaim& claim) { return "claim-" + claim.claim.registration.id; }

Html ledger_command(const ReportContents& contents, std::vector<std::string> words) {
  words.insert(words.begin(), "fewread");
  if (contents.ledger != "ledger/ledger.jsonl") words.insert(words.end(), {"--ledger", contents.ledger});
  if (contents.runs != "runs") words.insert(words.end(), {"--runs", contents.runs});
  return html::command(shell_line(words));
}

Html claim_section(const ReportContents& contents, const ReportedClaim& reported) {
  const Claim& claim = reported.claim;
  const Registration& own = claim.registration;
  Html content = html::element(
      "header", html::heading(2, own.id + " " + standing_badges(reported)) +
                    html::element("p", own.claim, {{"class", "claim"}}) + history_of(contents, claim) +
                    (reported.remarks.empty() ? Html() : html::note("Remarks: " + reported.remarks + ".")));
  if (!reported.problem.empty())
    content += html::alert(html::paragraph("The registration does not verify: " + reported.problem + "."));
  const Html text = html::element("pre", html::code(own.text));
  if (reported.runs.empty()) {
    content += html::paragraph("No run of this claim has finished. With the criteria below in a file, this " +
                               std::string(own.outside() ? "submits its table:" : "runs it:")) +
               ledger_command(contents, own.outside() ? std::vector<std::string>{"submit", own.id + ".yaml",
                                                                                 "--metrics", "TABLE.csv"}
                                                      : std::vector<std::string>{"run", own.id + ".yaml"}) +
               text;
  } else {
    content += recorded_run(contents, claim, reported.runs.front()) +
               html::details("The criteria as they were registered", text) + replications_of(contents, reported);
  }
  return html::element("section", content, {{"id", anchor_of(reported)}});
}

Html loose_section(const LooseRun& run, const std::string& anchor) {
  const StoredRun& stored = run.stored;
  Html content = html::element(
      "header",
      html::heading(2, run.name + " " + loose_badge(run)) +
          html::paragraph("A run of " + html::code("fewread " + stored.study) +
                          ". No ledger entry covers it, so it has no verdict and its files are not checked."));
  content += results_of(stored, true) + html::heading(3, "How it was obtained") +
             html::facts({{"Seed", html::code(stored.seed)},
                          {"Code", "fewread " + stored.version +
                                       (stored.commit.empty() ? Html() : ", commit " + html::code(stored.commit)) +
                                       ", " + stored.vector_level}}) +
             repetition_of(stored);
  return html::element("section", content, {{"id", anchor}});
}

Html loose_badge(const LooseRun& run) {
  return run.holds_claim ? html::badge("UNVERIFIED", html::Tone::Bad) : html::badge("UNREGISTERED", html::Tone::Plain);
}

}  // namespace fewread::claims
