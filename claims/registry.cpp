#include "claims/registry.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <random>

#include "claims/families.hpp"
#include "claims/timestamp.hpp"
#include "core/vector_level.hpp"
#include "core/version.hpp"
#include "decoders/method.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "io/source.hpp"
#include "studies/harness/commit.hpp"
#include "studies/harness/journal.hpp"
#include "studies/harness/result_files.hpp"
#include "studies/harness/study_view.hpp"

namespace fewread::claims {
namespace {

/// Line ends are left out of a claim's identity, since editors and git change them.
std::string read_criteria(const std::filesystem::path& file) {
  return boost::replace_all_copy(io::read_text_file(file, 4 * io::kMebibyte), "\r\n", "\n");
}

void mark_as_bytes(const std::filesystem::path& folder, const std::string& pattern) {
  const std::filesystem::path file = folder / ".gitattributes";
  std::string rules = exists(file) ? io::read_file(file, io::kMebibyte) : "";
  const std::string rule = pattern + " -text";
  if (rules.find(rule) != std::string::npos) return;
  if (!rules.empty() && !rules.ends_with('\n')) rules += '\n';
  io::write_file(file, rules + rule + "\n");
}

/// A pattern of git's for this name, in which a blank or a sign of its own stands as any character.
std::string git_pattern(std::string name) {
  std::ranges::replace_if(
      name,
      [](unsigned char c) {
        return c <= ' ' || std::string_view("*[]\\\"").find(static_cast<char>(c)) != std::string_view::npos;
      },
      '?');
  return "/" + name;
}

TextMap hashes_of(const std::vector<std::string>& files) {
  TextMap hashes;
  for (const std::filesystem::path file : files) {
    std::string name = file.filename();
    while (hashes.contains(name)) name += "'";
    hashes[name] = io::sha256_of_file(file);
  }
  return hashes;
}

TextMap decoders_in(const Registry& registry, const Settings& settings) {
  TextMap used = registry.decoders;
  std::erase_if(used, [&](const auto& entry) {
    return std::ranges::none_of(settings.options(), [&](const Option& option) {
      return std::ranges::count(settings.texts(option.name), entry.first) > 0;
    });
  });
  return used;
}

void require_decoders(const Registration& registration, const TextMap& offered) {
  for (const auto& [name, hash] : registration.decoders) {
    const auto found = offered.find(name);
    if (found == offered.end()) {
      refuse("{}: it needs the Python class {}. Pass that class from Python, as in fewread.run(FILE, decoders=[...]).",
             registration.id, name);
    }
    if (found->second != hash) {
      refuse(
          "{0}: the source of {1} has changed since the claim was registered. Restore it, or register the "
          "claim under a new id with 'supersedes: {0}'.",
          registration.id, name);
    }
  }
}

std::string random_nonce() {
  std::random_device device;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", device(), device(), device(), device());
}

void tell_repairs(const Registry& registry, const LedgerWriter& writer) {
  for (const std::string& repair : writer.repairs()) registry.tell(repair);
}

/// The earlier entry for this very claim, if there is one. Refuses a claim that clashes with the ledger.
const Claim* check_place(const Claims& claims, const Registration& fresh, const std::filesystem::path& file) {
  if (const Claim* same = claims.find(fresh.id, fresh.text)) {
    if (same->registration.text_sha256 == fresh.text_sha256) {
      require_decoders(same->registration, fresh.decoders);
      return same;
    }
    refuse(
        "{}: {} is registered as entry {} with other text. Give the changed claim a new id, and add 'supersedes: {}'.",
        file.string(), fresh.id, same->entry.number, fresh.id);
  }
  if (fresh.supersedes.empty()) return nullptr;
  const Claim* old = claims.find(fresh.supersedes);
  if (old == nullptr)
    refuse("{}: it supersedes {}, which is not in the ledger. Correct the id.", file.string(),
           excerpt(fresh.supersedes));
  if (!old->superseded_by.empty()) {
    refuse("{}: {} is already superseded by {}. Supersede that one.", file.string(), fresh.supersedes,
           old->superseded_by);
  }
  return nullptr;
}

const Claim& unedited_claim(const Claims& claims, const std::string& id, const std::string& text,
                            const std::filesystem::path& file) {
  const Claim* claim = claims.find(id, text);
  if (claim == nullptr) refuse("{}: {} is not registered. Run 'fewread register' on it first.", file.string(), id);
  if (claim->registration.text != text) {
    refuse(
        "{}: the file was edited after it was registered as entry {}. Undo the edit, or register it under a new id "
        "with 'supersedes: {}'.",
        file.string(), claim->entry.number, id);
  }
  return *claim;
}

RunRecord this_build() { return {.version = version(), .commit = studies::commit(), .vector_level = vector_level()}; }

/// One run or submission, from its start in the ledger to its result there.
class Attempt {
 public:
  /// The registry must outlive it. Writes nothing.
  Attempt(const Registry& registry, const std::filesystem::path& file)
      : registry_(registry), file_(file), text_(read_criteria(file)), id_(parse_criteria(text_, file).id) {
    done.registration =
        unedited_claim(sound_claims_in(read_sound_ledger(registry.ledger)), id_, text_, file_).registration;
    done.run.record = this_build();
    done.run.record.id = id_;
  }

  /// Logs the start, which draws the seed.
  void start() {
    io::check_output_folder(registry_.runs);
    LedgerWriter writer(registry_.ledger);
    tell_repairs(registry_, writer);
    const RunStart start =
        unedited_claim(sound_claims_in(writer.entries()), id_, text_, file_).next_start(random_nonce());
    const LedgerEntry entry = writer.append("start", payload_of(start));
    done.run.seed = std::stoull(start.seed);
    done.run.record.start = entry.number;
    done.run.record.folder = folder_of(id_, entry);
  }

  /// Grades `done.result`, writes the folder with these further files, and logs the verdict.
  void finish(const TextMap& description, const TextMap& files) {
    RunRecord& record = done.run.record;
    record.grade =
        grade_registered(done.registration, {done.result.summary, done.result.instances, record.keys, record.costs});
    const std::filesystem::path folder = registry_.runs / record.folder;
    studies::write_result_files(folder, done.result, description);
    io::write_file(folder / "criteria.yaml", text_);
    keep_line_ends(registry_);
    for (const auto& [name, contents] : files) io::write_file(folder / name, contents);
    for (const auto& written : std::filesystem::directory_iterator(folder))
      record.files[written.path().filename()] = io::sha256_of_file(written);

    LedgerWriter writer(registry_.ledger);
    tell_repairs(registry_, writer);
    // The ledger may have been replaced while the study ran.
    const Claims before = sound_claims_in(writer.entries());
    if (std::ranges::none_of(unedited_claim(before, id_, text_, file_).unfinished,
                             [&](const UnfinishedRun& run) { return folder_of(id_, run.entry) == record.folder; }))
      refuse(
          "{}: has lost the entry that started this run, whose tables are in {}. Merge that ledger in, and run again.",
          registry_.ledger.string(), folder.string());
    const LedgerEntry entry = writer.append("result", payload_of(record));
    done.run.entry = entry.number;
    done.run.time = entry.time;
    const Claims claims = claims_in(writer.entries());
    const Claim& claim = unedited_claim(claims, id_, text_, file_);
    if (claim.runs.front().entry != entry.number) done.counted_verdict = claim.standing();
    done.cautions = cautions_on(claim, claims);
    if (const std::string family = families_of(claims)[&claim - claims.all.data()]; !family.empty())
      done.cautions.push_back(family);
  }

  ClaimRun done;

 private:
  const Registry& registry_;
  std::filesystem::path file_;
  std::string text_;
  std::string id_;
};

}  // namespace

const studies::Study& Registry::study(const std::string& name, const std::string& where) const {
  const auto found = std::ranges::find(studies, name, &studies::Study::name);
  if (found != studies.end()) return *found;
  refuse("{}: there is no study {}. {}", where, excerpt(name), suggest(name, studies, &studies::Study::name));
}

void keep_line_ends(const Registry& registry) {
  mark_as_bytes(registry.ledger.parent_path(), git_pattern(registry.ledger.filename()) + "*");
  if (exists(registry.runs)) mark_as_bytes(registry.runs, "/*/*");  // the folders of runs
}

Registration check_claim(const Registry& registry, const std::filesystem::path& file) {
  const std::string text = read_criteria(file);
  const Criteria criteria = parse_criteria(text, file);
  Registration registration{.id = criteria.id,
                            .claim = criteria.claim,
                            .supersedes = criteria.supersedes,
                            .replicates = criteria.replicates,
                            .text = text,
                            .text_sha256 = io::sha256(text),
                            .build = this_build().build()};
  if (criteria.study) {
    const io::YamlNode& kind = criteria.study->at("kind");
    const studies::Study& study = registry.study(kind.scalar(), kind.where);
    Settings settings(study.options);
    io::apply_mapping(*criteria.study, settings, {"kind"});
    const studies::StudyLayout layout = study.plan(settings);
    check_criteria(criteria, layout);
    registration.study = study.name;
    registration.settings = settings.resolved();
    registration.implied = layout.implied;
    registration.inputs = hashes_of(layout.inputs);
    registration.decoders = decoders_in(registry, settings);
  }
  check_place(claims_in(read_ledger(registry.ledger).entries), registration, file);
  return registration;
}

Registered register_claim(const Registry& registry, const std::filesystem::path& file,
                          const std::string& timestamp_url) {
  Registration registration = check_claim(registry, file);
  LedgerWriter writer(registry.ledger);
  tell_repairs(registry, writer);
  const Claims claims = sound_claims_in(writer.entries());
  if (const Claim* same = check_place(claims, registration, file)) {
    if (!timestamp_url.empty() && same->registration.timestamp.empty()) {
      refuse("{}: {} is already registered without a timestamp. The token of any later registration covers it.",
             file.string(), registration.id);
    }
    return {same->entry, registration.id, false};
  }
  registration.nonce = random_nonce();
  if (!timestamp_url.empty()) {
    const std::string previous_hash = writer.entries().empty() ? "" : writer.entries().back().hash;
    registration.timestamp = request_timestamp(timestamp_url, registration.stamped_hash(previous_hash));
  }
  keep_line_ends(registry);
  const LedgerEntry entry = writer.append("registration", payload_of(registration));
  if (const std::string family = families_of(claims_in(writer.entries())).back(); !family.empty())
    registry.tell(fmt::format("{} is {}. They are shown together.", registration.id, family));
  return {entry, registration.id};
}

FrozenStudy::FrozenStudy(const Registry& registry, const Registration& registration)
    : study(&registry.study(registration.study, registration.id)), settings(study->options) {
  require_decoders(registration, registry.decoders);
  for (const auto& [name, value] : registration.settings) settings.set(name, value, registration.id);
  TextMap registered = registration.settings;
  registered.insert(registration.implied.begin(), registration.implied.end());
  if (study->upgrade != nullptr) study->upgrade(settings, registered);
  for (const Option& option : study->options) {
    for (const std::string& text : settings.texts(option.name)) {
      const std::filesystem::path file = option.kind == OptionKind::Input ? io::file_of(text).string() : "";
      if (!registration.inputs.contains(file.filename()) || exists(file)) continue;
      refuse(
          "{}: needs {}, which is not here. A ledger holds only the hashes of a claim's inputs, so get the file with "
          "SHA-256 {} from whoever registered it.",
          registration.id, file.string(), registration.inputs.at(file.filename()));
    }
  }
  layout = study->plan(settings);
  const auto require_same = [&](const TextMap& recorded, TextMap now, const char* cure) {
    for (const auto& [name, value] : recorded) {
      if (now[name] != value)
        refuse("{}: {} has changed since the claim was registered. {}", registration.id, name, cure);
    }
  };
  require_same(registration.inputs, hashes_of(layout.inputs), "Restore that file, or register a new version.");
  require_same(registration.implied, layout.implied, "Use the release that registered it, or register a new version.");
}

Grade grade_registered(const Registration& registration, const Metrics& metrics) {
  return grade(parse_criteria(registration.text, registration.id, io::OpenQuotes::Close), metrics);
}

ClaimRun run_claim(const Registry& registry, const std::filesystem::path& file, studies::Executor& executor) {
  Attempt attempt(registry, file);
  ClaimRun& done = attempt.done;
  if (done.registration.outside())
    refuse("{}: there is no study to run. Give its results with 'fewread submit FILE --metrics TABLE.csv'.",
           file.string());
  const FrozenStudy frozen(registry, done.registration);
  RunRecord& record = done.run.record;
  record.keys = frozen.layout.keys;
  record.costs = frozen.layout.costs;
  for (const Method& method : builtin_methods()) {
    if (method.revision > 1) record.revisions[method.name] = method.revision;
  }
  attempt.start();

  TextMap description =
      studies::describe_run(frozen.study->name, frozen.study->options, frozen.settings, done.run.seed);
  description["commit"] = record.commit;
  for (const auto& [name, hash] : done.registration.inputs) description["inputs/" + name] = hash;
  for (const auto& [name, hash] : done.registration.decoders) description["decoders/" + name] = hash;
  const studies::ResumedLevel level(registry.runs, description);
  record.vector_level = vector_level();
  studies::Journal journal(registry.runs, description, registry.tell);
  studies::Executor resuming = executor.resuming(journal);
  done.result = frozen.study->run(frozen.settings, done.run.seed, resuming);
  TextMap files = studies::draw_study(frozen.study->view, done.result);
  for (const auto& [name, source] : registry.sources) {
    if (done.registration.decoders.contains(name)) files[name + ".source.txt"] = source;
  }
  attempt.finish(description, files);
  journal.remove();
  return std::move(done);
}

ClaimRun submit_results(const Registry& registry, const std::filesystem::path& file, const MetricsFiles& tables) {
  Attempt attempt(registry, file);
  ClaimRun& done = attempt.done;
  if (!done.registration.outside())
    refuse("{}: it names a study, so only that study's results count. Use 'fewread run'.", file.string());
  // Each file is read once, so that what is graded is what is stored.
  TextMap files;
  TextMap description = studies::describe_run(kSubmitted, {}, Settings({}), 0);
  description["commit"] = done.run.record.commit;
  std::vector<std::shared_ptr<const std::string>> holds;
  for (const auto& [role, source] : {std::pair("metrics", &tables.summary), {"instances", &tables.instances}}) {
    if (source->empty()) continue;
    const std::filesystem::path path = io::file_of(*source);
    const std::string name =
        fmt::format("submitted-{}{}", role, (path.extension() == ".gz" ? path.stem() : path).extension().string());
    const auto same = io::held_input(path);
    files[name] = same ? *same : io::read_file(path, 256 * io::kMebibyte);
    description["inputs/" + name] = io::sha256(files[name]);
    if (!same) holds.push_back(io::hold_input(path, files[name]));
  }
  Metrics metrics = read_metrics(tables, parse_criteria(done.registration.text, file));
  if (metrics.summary.size() == 0)
    refuse("{}: has no rows. The first submission counts, so give the whole table.", tables.summary);
  done.result = {std::move(metrics.summary), std::move(metrics.instances)};
  done.run.record.keys = metrics.keys;
  done.run.record.costs = metrics.costs;
  attempt.start();
  attempt.finish(description, files);
  return std::move(done);
}

}  // namespace fewread::claims
