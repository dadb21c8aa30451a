#include "claims/merging.hpp"

#include "claims/audit.hpp"
#include "claims/ledger_format.hpp"
#include "core/text.hpp"
#include "io/files.hpp"

namespace fewread::claims {
namespace {

namespace fs = std::filesystem;

void require_run(const fs::path& runs, const Claim& claim, const FinishedRun& run) {
  try {
    check_run(runs, claim, run.record);
  } catch (const InputError& error) {
    refuse("the run of {} does not verify, so nothing was merged: {}. The other side's runs are those of --other-runs.",
           claim.registration.id, error.what());
  }
}

/// It takes its name only once it is whole.
void copy_run(const fs::path& from, const fs::path& runs, const RunRecord& record) {
  const fs::path draft = runs / ("." + record.folder + ".part");
  fs::remove_all(draft);
  fs::create_directories(draft);
  for (const auto& [name, hash] : record.files)
    io::write_file(draft / name, io::read_file(from / record.folder / name, 4096 * io::kMebibyte));
  fs::rename(draft, runs / record.folder);
}

}  // namespace

Merged merge_ledgers(const Registry& registry, const fs::path& other, const fs::path& other_runs) {
  io::check_input_file(other);
  const std::vector<LedgerEntry> theirs = read_sound_ledger(other);
  if (theirs.empty()) return {};
  io::check_output_folder(registry.runs);
  LedgerWriter writer(registry.ledger);
  for (const std::string& repair : writer.repairs()) registry.tell(repair);
  sound_claims_in(theirs);
  std::vector<LedgerEntry> both = writer.entries();
  chain_merge(both, theirs);
  const Claims claims = sound_claims_in(both);
  std::vector<const RunRecord*> missing;
  for (const Claim& claim : claims.all) {
    for (const FinishedRun& run : claim.runs) {
      const bool here = exists(registry.runs / run.record.folder);
      require_run(here || run.entry <= std::ssize(writer.entries()) ? registry.runs : other_runs, claim, run);
      if (!here) missing.push_back(&run.record);
    }
  }
  // The folders go first, so that no entry ever lacks its own.
  const fs::path note = registry.runs / kMergingFile;
  if (!missing.empty()) {
    const std::string earlier = exists(note) ? io::read_file(note, 64 * io::kMebibyte) : "";
    io::write_file(note, earlier + join(each<std::string>(missing, &RunRecord::folder), "\n") + "\n");
  }
  for (const RunRecord* record : missing) copy_run(other_runs, registry.runs, *record);
  keep_line_ends(registry);
  const Merged merged{writer.merge(theirs), static_cast<int>(missing.size())};
  fs::remove(note);
  return merged;
}

Merged merge_conflict(const Registry& registry) {
  if (!has_conflict(registry.ledger))
    refuse("{} has no conflict of git's. Name the ledger to join: fewread ledger merge OTHER.jsonl.",
           registry.ledger.string());
  return {LedgerWriter::resolve_conflict(registry.ledger, sound_claims_in)};
}

}  // namespace fewread::claims
