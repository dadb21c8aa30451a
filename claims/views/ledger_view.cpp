#include "claims/views/ledger_view.hpp"

#include <algorithm>

#include "claims/families.hpp"
#include "core/text.hpp"
#include "io/table_text.hpp"
#include "report/layout.hpp"

namespace fewread::claims {
namespace {

std::string remarks_on(const Claim& claim, const Claims& claims, const std::string& family) {
  const Registration& own = claim.registration;
  std::vector<std::string> remarks;
  if (!own.replicates.empty()) remarks.push_back("replicates " + own.replicates);
  if (!own.supersedes.empty()) remarks.push_back("supersedes " + own.supersedes);
  if (!claim.superseded_by.empty()) remarks.push_back("superseded by " + claim.superseded_by);
  if (!claim.unfinished.empty())
    remarks.push_back(
        fmt::format("{} unfinished run{}", claim.unfinished.size(), claim.unfinished.size() == 1 ? "" : "s"));
  if (!own.timestamp.empty()) remarks.emplace_back("timestamped");
  remarks = joined({remarks, cautions_on(claim, claims)});
  if (!family.empty()) remarks.push_back(family);
  return join(remarks, "; ");
}

}  // namespace

Table claim_table(const Claims& claims) {
  constexpr ColumnType kText = ColumnType::Text;
  Table table({{"entry", ColumnType::Integer},
               {"id", kText},
               {"verdict", kText},
               {"replications", kText},
               {"registered", kText},
               {"run", kText},
               {"claim", kText},
               {"remarks", kText}});
  const std::vector<std::string> families = families_of(claims);
  for (const Claim& claim : claims.all) {
    std::vector<std::string> later;
    for (size_t r = 1; r < claim.runs.size(); ++r) later.push_back(claim.runs[r].record.grade.verdict);
    table.add_row({claim.entry.number, claim.registration.id, claim.standing(), join(later, " "), claim.entry.time,
                   claim.runs.empty() ? "" : claim.runs.front().record.folder,
                   std::string(trim(claim.registration.claim)), remarks_on(claim, claims, families[table.size()])});
  }
  return table;
}

std::string tally(const Claims& claims) {
  const auto of = [&](bool superseded) {
    const auto count = [&](const char* verdict) {
      return std::ranges::count_if(claims.all, [&](const Claim& claim) {
        return claim.superseded_by.empty() != superseded && claim.standing() == verdict;
      });
    };
    return fmt::format("{} PASS, {} KILL, {} INCONCLUSIVE, {} without a result", count("PASS"), count("KILL"),
                       count("INCONCLUSIVE"), count("NOT RUN") + count("UNFINISHED"));
  };
  const bool all_live = std::ranges::all_of(claims.all, &std::string::empty, &Claim::superseded_by);
  return all_live ? of(false) : fmt::format("{}; and of those superseded, {}", of(false), of(true));
}

std::string format_ledger(const Claims& claims, std::string_view format) {
  const Table table = claim_table(claims);
  if (format == "csv" || format == "json") return format_table(table, format);
  std::vector<std::string> shown{"entry", "id", "verdict", "replications", "remarks"};
  if (format == "markdown") shown.insert(shown.begin() + 3, "claim");
  if (format == "latex") shown = {"id", "verdict", "claim", "remarks"};
  return report::format_layout({{.sentences = {tally(claims)}}, {.parts = {table.select(shown)}}}, format);
}

}  // namespace fewread::claims
