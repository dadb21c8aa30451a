#include "claims/audit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "claims/timestamp.hpp"
#include "core/text.hpp"
#include "core/vector_level.hpp"
#include "decoders/method.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "io/table_text.hpp"
#include "studies/harness/result_files.hpp"

namespace fewread::claims {
namespace {

bool same_clause(const ClauseGrade& a, const ClauseGrade& b) {
  // Another maths library may round a quantile differently.
  const bool same_value = a.value == b.value || std::abs(a.value - b.value) <= 1e-9 * (1 + std::abs(a.value)) ||
                          (std::isnan(a.value) && std::isnan(b.value));
  return a.id == b.id && a.status == b.status && same_value;
}

/// Columns that a later release added are no difference.
bool same_numbers(const Table& stored, const Table& fresh) {
  const std::vector<std::string> names = stored.column_names();
  return std::ranges::all_of(names, [&](const std::string& name) { return fresh.has_column(name); }) &&
         format_table(stored, "csv") == format_table(fresh.select(names), "csv");
}

void find_strays(const std::filesystem::path& runs, Audit& audit) {
  std::set<std::string> entered;
  for (const Claim& claim : audit.claims.all) {
    for (const FinishedRun& run : claim.runs) entered.insert(run.record.folder);
    for (const UnfinishedRun& run : claim.unfinished) entered.insert(folder_of(claim.registration.id, run.entry));
  }
  std::error_code absent;
  const std::vector<std::string> merging = exists(runs / kMergingFile, absent)
                                               ? split(io::read_file(runs / kMergingFile, 64 * io::kMebibyte), '\n')
                                               : std::vector<std::string>();
  for (const auto& folder : std::filesystem::directory_iterator(runs, absent)) {
    const std::string name = folder.path().filename();
    if (entered.contains(name) || name.starts_with('.') || !exists(folder.path() / "criteria.yaml", absent) ||
        !exists(folder.path() / "run.json", absent))
      continue;
    if (std::ranges::count(merging, name) > 0) {
      audit.remarks.push_back(fmt::format("{} is from a merge that did not finish. Run that merge again.",
                                          excerpt(folder.path().string())));
    } else {
      audit.strays.push_back(
          fmt::format("{} holds a claim's run that no entry accounts for. Join its ledger with 'fewread ledger merge'.",
                      folder.path().string()));
    }
  }
  std::ranges::sort(audit.strays);
}

}  // namespace

void check_run(const std::filesystem::path& runs, const Claim& claim, const RunRecord& record) {
  const auto plain_name = [](const std::string& name) { return name != ".." && name.find('/') == std::string::npos; };
  const std::filesystem::path folder = runs / record.folder;
  for (const auto& [name, hash] : record.files) {
    if (!plain_name(record.folder) || !plain_name(name)) refuse("it names a file outside the folder of runs");
    if (!std::filesystem::is_regular_file(folder / name))
      refuse("{} is missing. Restore it, or give its place with --runs", (folder / name).string());
    if (io::sha256_of_file(folder / name) != hash) refuse("{} was changed", (folder / name).string());
  }
  if (!record.files.contains("results.h5")) refuse("it records no tables");
  studies::StudyResult stored = studies::stored_result(folder);
  const Grade again = grade_registered(
      claim.registration, {std::move(stored.summary), std::move(stored.instances), record.keys, record.costs});
  if (again.verdict != record.grade.verdict)
    refuse("it records {}, but its tables give {}", record.grade.verdict, again.verdict);
  if (!std::ranges::equal(again.clauses, record.grade.clauses, same_clause))
    refuse("its clauses are not those that its tables give");
}

Audit verify_ledger(const Registry& registry, const std::optional<std::filesystem::path>& authorities) {
  if (authorities) io::check_input_file(*authorities);
  const LedgerContents contents = read_ledger(registry.ledger);
  if (contents.entries.empty() && !contents.problem && !std::filesystem::exists(registry.ledger))
    read_claims(registry.ledger);
  Audit audit{.entries = static_cast<int>(contents.entries.size()),
              .head = contents.entries.empty() ? "" : contents.entries.back().hash,
              .remarks = contents.remarks,
              .certificates = std::ranges::count(contents.entries, "certificate", &LedgerEntry::kind) > 0,
              .claims = claims_in(contents.entries)};
  const Claims& claims = audit.claims;
  audit.problem = audit.broken = claims.problem ? claims.problem : contents.problem;
  const auto check = [&](int entry, const std::function<void()>& action) {
    if (audit.problem && audit.problem->entry <= entry) return;
    try {
      action();
    } catch (const InputError& error) {
      audit.problem = {entry, fmt::format("entry {}: {}", entry, error.what())};
    }
  };
  const auto check_stamp = [&](const LedgerEntry& entry, const Registration& registration) {
    check(entry.number, [&] {
      if (registration.timestamp.empty()) return;
      const Timestamp stamp =
          check_timestamp(registration.timestamp, registration.stamped_hash(entry.previous), authorities);
      audit.remarks.push_back(
          fmt::format("entry {} ({}) has a timestamp of {} from {}{}", entry.number, registration.id, stamp.time,
                      excerpt(stamp.authority),
                      stamp.trusted ? "" : ", whom no trusted certificate vouches for; give one with --authority"));
    });
  };
  for (const Claim& claim : claims.all) {
    const Registration& registration = claim.registration;
    check_stamp(claim.entry, registration);
    for (const auto& [entry, twin] : claim.twins) check_stamp(entry, twin);
    for (const FinishedRun& run : claim.runs) check(run.entry, [&] { check_run(registry.runs, claim, run.record); });
    audit.regraded += static_cast<int>(claim.runs.size());
    for (const UnfinishedRun& run : claim.unfinished)
      audit.remarks.push_back(
          fmt::format("entry {} starts a run of {} that has no result", run.entry.number, registration.id));
  }
  if (!audit.broken) find_strays(registry.runs, audit);
  return audit;
}

Reproduction reproduce_run(const Registry& registry, const Claim& claim, const FinishedRun& run,
                           studies::Executor& executor) {
  check_run(registry.runs, claim, run.record);
  const FrozenStudy frozen(registry, claim.registration);
  const bool available = std::ranges::count(vector_levels(), run.record.vector_level) > 0;
  use_vector_level(available ? run.record.vector_level : vector_levels().front());
  const studies::StudyResult fresh = frozen.study->run(frozen.settings, run.seed, executor);
  const studies::StudyResult stored = studies::stored_result(registry.runs / run.record.folder);

  Reproduction reproduction{.verdict = grade_registered(claim.registration, {fresh.summary, fresh.instances,
                                                                             run.record.keys, run.record.costs})
                                           .verdict,
                            .vector_level = vector_level()};
  for (const Method& method : builtin_methods()) {
    const auto recorded = run.record.revisions.find(method.name);
    bool used = false;
    for (size_t r = 0; r < stored.summary.size() && stored.summary.has_column("method"); ++r)
      used = used || stored.summary.text(r, "method") == method.name;
    if (used && method.revision != (recorded == run.record.revisions.end() ? 1 : recorded->second))
      reproduction.changed_methods.push_back(method.name);
  }
  if (same_numbers(stored.summary, fresh.summary) && same_numbers(stored.instances, fresh.instances)) {
    reproduction.outcome = "identical";
  } else {
    reproduction.outcome = reproduction.verdict == run.record.grade.verdict ? "same-verdict" : "different";
  }
  return reproduction;
}

}  // namespace fewread::claims
