#include "claims/views/report_contents.hpp"

#include <algorithm>

#include "claims/views/ledger_view.hpp"
#include "io/hash.hpp"

namespace fewread::claims {
namespace {

bool is_stored_file(const std::filesystem::path& path) {
  std::error_code unreadable;
  return is_regular_file(path, unreadable);
}

/// "a" for "runs/a/" and for "." inside it.
std::string last_name(const std::filesystem::path& folder) { return weakly_canonical(absolute(folder)).filename(); }

/// The audit stops at its first finding, and a page has to mark every run that changed.
std::string changed_file(const std::filesystem::path& folder, const RunRecord& record) {
  for (const auto& [name, hash] : record.files) {
    const std::filesystem::path file = folder / name;
    if (file.filename() != name) return "it names a file outside the folder of runs";
    if (!is_stored_file(file)) return file.string() + " is missing. Restore it, or give its place with --runs";
    if (io::sha256_of_file(file) != hash) return file.string() + " was changed";
  }
  return "";
}

class Gatherer {
 public:
  explicit Gatherer(const Registry& registry)
      : registry_(registry), contents_{.ledger = registry.ledger, .runs = registry.runs} {}

  void add_whole_ledger() {
    contents_.whole_ledger = true;
    if (open_ledger().all.empty() && !broken_) read_claims(registry_.ledger);  // which says that it is empty
    constexpr size_t kMostClaimsInFull = 200;
    contents_.brief = contents_.all_claims.all.size() > kMostClaimsInFull;
    for (const Claim& claim : contents_.all_claims.all) add_claim(claim);
    std::ranges::for_each(contents_.audit->strays, [this](const std::string& stray) { tell(stray); });
    if (!broken_ && contents_.audit->certificates) contents_.certificates = find_certificates(registry_.ledger, "");
  }

  /// A name that is both an id and a folder is the id; ./NAME is the folder.
  void add_named(const std::string& name) {
    std::error_code unreadable;
    const bool folder = std::filesystem::is_directory(name, unreadable);
    if (is_claim_id(name) && is_stored_file(registry_.ledger)) {
      const Claims claims = claims_in(read_ledger(registry_.ledger).entries);
      if (claims.find(name) != nullptr) {
        for (auto [place, end] = open_ledger().places.equal_range(name); place != end; ++place)
          add_claim(contents_.all_claims.all[place->second]);
        return;
      }
    }
    if (folder) {
      add_folder(name);
    } else {
      add_unknown(name);
    }
  }

  ReportContents finish() {
    for (ReportedClaim& reported : contents_.claims) {
      reported.problem = audit_problem(reported.claim.entry.number);
      for (ReportedRun& run : reported.runs) check(run, &run == reported.runs.data());
    }
    return std::move(contents_);
  }

 private:
  const Claims& open_ledger() {
    if (contents_.audit) return contents_.all_claims;
    contents_.audit = verify_ledger(registry_, std::nullopt);
    contents_.all_claims = std::move(contents_.audit->claims);
    remarks_ = claim_table(contents_.all_claims);
    if (contents_.audit->problem) tell(contents_.audit->problem->message);
    broken_ = contents_.audit->broken;
    if (!broken_) return contents_.all_claims;
    tell(broken_->message);
    tell(fmt::format(
        "nothing from entry {} on can be trusted or is shown, so claims may be missing or appear as not run",
        broken_->entry));
    return contents_.all_claims;
  }

  void tell(const std::string& problem) {
    if (std::ranges::count(contents_.problems, problem) == 0) contents_.problems.push_back(problem);
  }

  ReportedClaim& add_claim(const Claim& claim) {
    const auto [place, fresh] = places_.try_emplace(claim.entry.number, contents_.claims.size());
    if (!fresh) return contents_.claims[place->second];
    ReportedClaim& reported = contents_.claims.emplace_back(
        ReportedClaim{claim, remarks_.text(&claim - contents_.all_claims.all.data(), "remarks")});
    for (const FinishedRun& run : claim.runs) reported.runs.push_back({run, registry_.runs / run.record.folder});
    return reported;
  }

  /// A run is known by its folder's name or, in a renamed copy, by a file that only it has.
  bool add_recorded(const std::filesystem::path& folder) {
    const auto hash_of = [&](const char* name) {
      return is_stored_file(folder / name) ? io::sha256_of_file(folder / name) : "";
    };
    const TextMap own{{"run.json", hash_of("run.json")}, {"results.h5", hash_of("results.h5")}};
    const auto matches = [&](const FinishedRun& run) {
      return run.record.folder == last_name(folder) ||
             std::ranges::any_of(own, [&](const auto& file) { return std::ranges::count(run.record.files, file) > 0; });
    };
    for (const Claim& claim : open_ledger().all) {
      const auto found = std::ranges::find_if(claim.runs, matches);
      if (found == claim.runs.end()) continue;
      add_claim(claim).runs[found - claim.runs.begin()].folder = folder;
      named_.push_back(found->entry);
      return true;
    }
    return false;
  }

  void add_folder(const std::filesystem::path& folder) {
    std::error_code unreadable;
    const bool claimed =
        is_stored_file(folder / "criteria.yaml") || equivalent(folder / "..", registry_.runs, unreadable);
    if (claimed && is_stored_file(registry_.ledger) && add_recorded(folder)) return;
    const auto same = [&](const LooseRun& other) { return equivalent(folder, other.name, unreadable); };
    if (std::ranges::any_of(contents_.loose, same)) return;
    StoredRun stored = read_stored_run(folder, registry_.studies);
    const bool holds_claim = !stored.commit.empty() && is_stored_file(folder / "criteria.yaml");
    contents_.loose.push_back({folder, std::move(stored), holds_claim});
    if (holds_claim) {
      tell(fmt::format("{} holds the run of a claim, and {} has no sound entry for it. Name its ledger with --ledger",
                       folder.string(), registry_.ledger.string()));
    }
  }

  void add_unknown(const std::string& name) {
    if (is_stored_file(name)) refuse("{}: is a file. Name a run's folder, or a claim by its id.", name);
    if (!is_claim_id(name) || !is_stored_file(registry_.ledger))
      refuse("{} is no folder, and no claim in {}. Check the name, or give --ledger.", excerpt(name),
             registry_.ledger.string());
    std::vector<std::string> ids;
    for (const Claim& claim : open_ledger().all) ids.push_back(claim.registration.id);
    if (!broken_)
      refuse("{} is no folder, and no claim in {}. {}", excerpt(name), registry_.ledger.string(), suggest(name, ids));
    tell(fmt::format("{} is not among the sound entries", name));
  }

  std::string audit_problem(int entry) const {
    const auto& problem = contents_.audit->problem;
    return problem && problem->entry == entry ? problem->message : "";
  }

  void check(ReportedRun& reported, bool counted) {
    const int entry = reported.run.entry;
    reported.problem = audit_problem(entry);
    if (contents_.brief && !contents_.audit->problem) return;
    try {
      const std::string changed = reported.problem.empty() ? changed_file(reported.folder, reported.run.record) : "";
      if (!changed.empty()) refuse("{}", changed);
      if (reported.problem.empty() && !contents_.brief && (counted || std::ranges::count(named_, entry) > 0))
        reported.stored = read_stored_run(reported.folder, registry_.studies);
    } catch (const InputError& error) {
      reported.problem = fmt::format("entry {}: {}", entry, error.what());
      tell(reported.problem);
    }
  }

  const Registry& registry_;
  ReportContents contents_;
  Table remarks_;
  std::map<int, size_t> places_;         ///< of the reported claims, by entry
  std::optional<LedgerProblem> broken_;  ///< where reading the ledger stopped
  std::vector<int> named_;               ///< the entries of runs whose folders were named
};

}  // namespace

bool ReportedClaim::verifies() const {
  return problem.empty() && std::ranges::all_of(runs, &std::string::empty, &ReportedRun::problem);
}

ReportContents gather_report(const Registry& registry, const std::vector<std::string>& names) {
  Gatherer gatherer(registry);
  if (names.empty()) gatherer.add_whole_ledger();
  for (const std::string& name : names) gatherer.add_named(name);
  return gatherer.finish();
}

TextMap report_figures(const ReportContents& contents, bool titles) {
  TextMap files;
  std::map<std::string, int> uses;
  const auto add = [&](const std::string& name, const StoredRun& run) {
    const int use = ++uses[name];
    const std::string prefix = use == 1 ? name : fmt::format("{}+{}", name, use);
    for (const auto& [figure, svg] : run.figures(titles)) files[fmt::format("{}.{}", prefix, figure)] = svg;
  };
  for (const ReportedClaim& claim : contents.claims) {
    for (const ReportedRun& run : claim.runs) {
      // A ledger from elsewhere may hold any text as an id.
      if (run.stored) add(is_claim_id(run.run.record.id) ? run.run.record.id : "claim", *run.stored);
    }
  }
  for (const LooseRun& run : contents.loose) add(last_name(run.name), run.stored);
  return files;
}

}  // namespace fewread::claims
